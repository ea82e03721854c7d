// Puts the binary in the launcher's place, so that no call waits for Node to start.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { findBinary } = require("./binary.js");

// On Windows, and under Yarn, a package's command is always run by Node.
const isRunByNode = process.platform === "win32" || /\byarn\//.test(process.env.npm_config_user_agent ?? "");
if (!isRunByNode) {
  const launcher = path.join(__dirname, "mcp-cli");
  try {
    fs.copyFileSync(findBinary(), `${launcher}.new`);
    fs.renameSync(`${launcher}.new`, launcher);
  } catch (error) {
    console.warn(`mcp-cli will start through Node, which is slower: ${error}`);
  }
}
