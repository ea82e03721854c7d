// Preloaded into a server that would listen on every interface. It takes a free
// loopback port instead, prints its URL, and ends with its stdin.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`http://127.0.0.1:${this.address().port}`));
};
process.stdin.on("end", () => process.exit()).resume();
