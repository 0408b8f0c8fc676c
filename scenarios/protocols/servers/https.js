// Usage: node https.js drain|close-all CERTIFICATE_FOLDER
const fs = require("node:fs");
const https = require("node:https");

const [mode, folder] = process.argv.slice(2);
const tls = { key: fs.readFileSync(`${folder}/key.pem`), cert: fs.readFileSync(`${folder}/cert.pem`) };

const server = https.createServer(tls, (request, response) => {
  const answer = () => {
    // close() ends only the connections that are idle when it is called.
    if (!server.listening) response.setHeader("Connection", "close");
    response.end("done\n");
  };
  setTimeout(answer, request.url === "/slow" ? 300 : 0);
});
server.listen(process.env.PORT, "127.0.0.1");

process.on("SIGTERM", () => {
  server.close();
  if (mode === "close-all") server.closeAllConnections();
  else server.closeIdleConnections();
});
