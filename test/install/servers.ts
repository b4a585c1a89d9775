// Loopback stand-ins for a git host and a package registry.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import express from "express";

/** Serves the files of bare repositories, which is all that git's plain HTTP protocol needs. */
export function gitHost(folder) {
  return listen(express().use(express.static(folder)));
}

/** Serves one package, and sends npm to its usual registry for the dependencies. */
export function registry(manifest, tarball) {
  const usual = execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim().replace(/\/$/, "");
  const bytes = readFileSync(tarball);
  const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
  const { name, version } = manifest;
  return listen(
    express()
      .get("/package.tgz", (_, response) => response.send(bytes))
      .get(`/${name}`, (request, response) => {
        const dist = { tarball: `http://${request.host}/package.tgz`, integrity };
        response.json({ name, "dist-tags": { latest: version }, versions: { [version]: { ...manifest, dist } } });
      })
      .use((request, response) => response.redirect(usual + request.url)),
  );
}

async function listen(app) {
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
