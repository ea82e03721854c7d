"use strict";
const fs = require("node:fs");
const path = require("node:path");

/**
 * Returns the path of this platform's binary, which is in a package of its own.
 * @returns {string}
 */
function findBinary() {
  const manifest = JSON.parse(fs.readFileSync(path.join(__dirname, "package.json"), "utf8"));
  const scope = manifest.name.split("/")[0];
  const name = `${scope}/${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "mcp-cli.exe" : "mcp-cli"}`);
  } catch {
    throw new Error(`the package ${name} is missing; install it too, or install again with optional dependencies`);
  }
}

module.exports = { findBinary };
