// Preloaded into a server that would listen on every interface. It takes a
// loopback port instead, prints its URL, and ends with its stdin. The port is a
// free one, or that of an argument --port=N. The file "pid" gets the process id.
const { writeFileSync } = require("node:fs");
const { Server } = require("node:net");
const { parseArgs } = require("node:util");

const { port } = parseArgs({ options: { port: { type: "string", default: "0" } }, strict: false }).values;
writeFileSync("pid", String(process.pid));

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, Number(port), "127.0.0.1", () => console.log(`http://127.0.0.1:${this.address().port}`));
};
process.stdin.on("end", () => process.exit()).resume();
