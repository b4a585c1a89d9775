// The usual concerns of software work, each with the words that people have for it. A prompt says "slow" where the
// memory says "performance", or is typed in another language than the agent wrote the memory in.
import { plainForms } from "./everyday-words.ts";

/** One concern a line. A word that often means something else, such as "key", is left out. */
const CONCERNS = `
 performance perf slow slower sluggish faster speed latency laggy efficiency benchmark optimize optimise lento desempenho rendimiento langsam производительность медленно パフォーマンス 性能 遅 高速 效能 성능
 hang stuck freeze frozen deadlock timeout unresponsive travado ハング タイムアウト 卡住 超时
 crash panic segfault クラッシュ 崩溃 崩潰
 flaky intermittent nondeterministic
 concurrency concurrent thread mutex 並行 并发
 test teste testes prueba pruebas тест тесты テスト 测试 測試 테스트
 mock stub fake モック
 lint linter eslint clippy ruff biome リント
 formatter formatting prettier gofmt rustfmt フォーマット 格式化
 typecheck tsc mypy pyright
 ci pipeline
 compile compiler compilar kompilieren сборка ビルド コンパイル 编译 編譯 构建 빌드
 commit коммит コミット 提交 커밋
 push プッシュ 推送 푸시
 branch rama ветка ブランチ 分支 브랜치
 merge rebase マージ リベース 合并 合併 머지
 conflict conflito conflicto konflikt конфликт コンフリクト 冲突 衝突 충돌
 pr プルリク
 review revisão revisión ревью レビュー 审查 審查 리뷰
 release publish lançamento релиз リリース 发布 發布 릴리스
 deploy deployment rollout despliegue деплой デプロイ 部署 배포
 version semver bump versão versión версия バージョン 版本 버전
 rollback revert undo ロールバック 回滚 롤백
 dependency deps dependência dependencia abhängigkeit зависимость 依存 依赖 依賴 의존성
 install instalar installieren установка インストール 安装 安裝 설치
 docs documentation readme documentação documentación dokumentation документация ドキュメント 文档 文檔 문서
 settings preferences configuration config configuração configuración einstellungen настройки 設定 设置 配置 설정
 logging logger logs логи ログ 日志 日誌 로그
 exception 例外 异常 예외
 security vulnerability insecure cve segurança seguridad sicherheit безопасность セキュリティ 脆弱性 安全 보안
 auth authentication authenticate login signin autenticação autenticación anmeldung аутентификация ログイン 認証 登录 登入 认证 로그인 인증
 permission authorization authorize permissão permiso berechtigung 権限 权限 權限 권한
 secret credential password senha contraseña passwort пароль パスワード 密码 密钥 비밀번호
 token токен トークン 令牌 토큰
 database db sql datenbank データベース 数据库 資料庫 데이터베이스
 migration migração migración миграция マイグレーション 迁移 遷移 마이그레이션
 schema esquema схема スキーマ 스키마
 cache кэш キャッシュ 缓存 快取 캐시
 endpoint route エンドポイント 接口 路由
 server backend servidor сервер サーバー 服务器 伺服器 서버
 docker dockerfile container コンテナ 容器 컨테이너
 ui gui frontend 画面 界面 介面 화면
 css stylesheet styling スタイル 样式 樣式 스타일
 color colour farbe цвет カラー 颜色 顏色 색상
 button botão botón кнопка ボタン 按钮 按鈕 버튼
 dialog modal popup ダイアログ モーダル 弹窗
 image screenshot photo imagem imagen изображение 画像 图片 圖片 이미지
 shortcut hotkey keybinding ショートカット 快捷键 快捷鍵 단축키
 accessibility a11y aria アクセシビリティ
 translation i18n localization localisation locale tradução traducción übersetzung перевод 翻訳 翻译 翻譯 번역
 timezone utc タイムゾーン 时区 時區
 email smtp メール 邮件 郵件 이메일
 payment billing pagamento zahlung оплата 決済 支付 결제
 refactor refatorar refactorizar рефакторинг リファクタ 重构 重構 리팩토링
 macos mac osx darwin
`.replaceAll("\n", " \n");

const NOT_ASCII = /[\u0080-\uffff]/;
const ENDINGS = "(?:e?s|e?d|ing)?";
let notAscii: string[] | undefined;

/**
 * A pattern for all the words of the concern that `word` names, in lower-case text. In a script without spaces, `word`
 * is only a piece, and `text` tells whether the listed word is there whole.
 */
export function kindredPattern(word: string, text: string): RegExp | undefined {
  const listed = NOT_ASCII.test(word) ? listedAround(word, text) : plainForms(word);
  const at = listed.map((form) => CONCERNS.indexOf(` ${form} `)).find((place) => place !== -1);
  if (at === undefined) return undefined;
  const words = CONCERNS.slice(CONCERNS.lastIndexOf("\n", at), CONCERNS.indexOf("\n", at)).trim().split(" ");
  const english = words.filter((each) => !NOT_ASCII.test(each)).map((each) => each.replace(/y$/, "(?:y|i(?=e))"));
  const others = words.filter((each) => NOT_ASCII.test(each));
  return new RegExp([`\\b(?:${english.join("|")})${ENDINGS}\\b`, ...others].join("|"));
}

function listedAround(piece: string, text: string): string[] {
  notAscii ??= CONCERNS.split(" ").filter((listed) => NOT_ASCII.test(listed));
  return notAscii.filter((listed) => piece.startsWith(listed) || (listed.startsWith(piece) && text.includes(listed)));
}
