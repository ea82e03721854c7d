"use strict";

/**
 * Returns the path of this platform's binary, which is in a package of its own.
 * @returns {string}
 */
function findBinary() {
  const scope = require("./package.json").name.split("/")[0];
  const name = `${scope}/${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "mcp-cli.exe" : "mcp-cli"}`);
  } catch {
    throw new Error(`the package ${name} is missing; install it too, or install again with optional dependencies`);
  }
}

module.exports = { findBinary };
