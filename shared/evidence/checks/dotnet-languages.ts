// What .NET prints in the 13 languages that its SDK is translated into. Each is the source of a pattern.

const anyOf = (...choices: string[]): string => `(?:${choices.join("|")})`;

/** The word for a failed test. */
export const TRANSLATED_FAILED =
  "Com falha|Con error|Fehler|Échoué|Non superato|Niepowodzenie|Neúspěšné|Başarısız|Не пройден|失敗|失败|실패";

/** MSBuild's count of errors, for a pattern of the number. */
export function errorCount(number: string): string {
  return anyOf(
    String.raw`${number} (?:Err(?:or|o|eur)\(s\)|Errores|Fehler|Hata|个错误|個錯誤|エラー)`,
    `(?:Počet chyb|Errori|Liczba błędów|Ошибок): ${number}`,
    `오류 ${number}개`,
  );
}

export const BUILD_FAILED = anyOf(
  "Sestavení SE NEZDAŘILO|Fehler beim Buildvorgang|ERROR al compilar|ÉCHEC de la build|Compilazione NON RIUSCITA",
  "ビルドに失敗しました|빌드하지 못했습니다|Kompilacja NIE POWIODŁA SIĘ|FALHA da compilação|Ошибка сборки",
  "Oluşturma BAŞARISIZ OLDU|生成失败|建置失敗",
);

export const BUILD_SUCCEEDED = anyOf(
  "Vytváření sestavení bylo úspěšně dokončeno|Der Buildvorgang wurde erfolgreich ausgeführt|Compilación correcta",
  "La génération a réussi|Compilazione completata|ビルドに成功しました|빌드했습니다|Kompilacja powiodła się",
  "Compilação com êxito|Сборка успешно завершена|Oluşturma başarılı oldu|已成功生成|建置成功",
);

/** The last line after the test host has crashed. The summary above it counts only the tests that came to an end. */
export const RUN_ABORTED = anyOf(
  "Testovací běh se přerušil|Testlauf abgebrochen|Serie de pruebas anulada|Série de tests abandonnée",
  "Esecuzione dei test interrotta|テスト実行が中止されました|테스트 실행이 중단되었습니다|Przebieg testu został przerwany",
  "Execução de Teste Anulada|Тестовый запуск прерван|Test Çalıştırması Durduruldu|测试运行已中止|測試回合已中止",
);

/** A search for one of these lets the line of a crash through. */
export const NAMES_ABORT =
  /abort|crash|test run|přeruš|abgebr|anulad|abandon|interrott|中止|중단|przerwan|прерван|durdurul/i;

/** A test project's summary, for patterns of its first two numbers. Their order is the same: failed, passed, skipped, total. */
export function testSummary(failed: string, passed: string): RegExp {
  const counts = [failed, passed, String.raw`\d+`, String.raw`\d+`].map((number) => String.raw`\D{2,30}${number}`);
  return new RegExp(String.raw`^[^!！\d]{2,25}[!！]\s*[-–—:]${counts.join("[,，、.]")}`);
}

/** Any of these lines, most of which hold none of the words that other runners' lines do. */
export const TRANSLATED_SIGN = new RegExp(
  anyOf(TRANSLATED_FAILED, errorCount(String.raw`\d+`), BUILD_FAILED, BUILD_SUCCEEDED, RUN_ABORTED),
);
