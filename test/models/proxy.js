import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";

/** A self-signed certificate for 127.0.0.1, and its key. */
export function certificate(folder, name) {
  const [keyFile, caFile] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1";
  const files = ["-subj", `/CN=${name}`, "-keyout", keyFile, "-out", caFile];
  execFileSync("openssl", [...flags.split(" "), ...files], { stdio: "pipe" });
  return { caFile, key: readFileSync(keyFile), cert: readFileSync(caFile) };
}

/** None of the servers has TLS or checks a header, so users put a proxy such as this before them. Gives its port. */
export async function startProxy(t, { key, cert }, authorization, port) {
  const server = tls.createServer({ key, cert }, (outer) => {
    outer.on("error", () => {});
    outer.once("data", (head) => {
      if (!head.includes(`\r\nAuthorization: ${authorization}\r\n`)) {
        outer.end("HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n");
        return;
      }
      const inner = net.connect(port, "127.0.0.1").on("error", () => outer.destroy());
      inner.write(head);
      outer.pipe(inner).pipe(outer);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => void server.close());
  return server.address().port;
}
