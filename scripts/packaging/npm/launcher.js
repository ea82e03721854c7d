#!/usr/bin/env node
// Runs the binary where install.js could not put it in this file's place.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { findBinary } = require("./binary.js");

/** @param {unknown} error */
function fail(error) {
  console.error(`mcp-cli cannot start: ${error}`);
  process.exit(1);
}

try {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  // A terminal sends Ctrl-C to the child too, and a second one would end it before it has cancelled its call.
  process.on("SIGINT", () => process.stderr.isTTY || child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGHUP", () => child.kill("SIGHUP"));
} catch (error) {
  fail(error);
}
