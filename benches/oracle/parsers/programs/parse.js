// JavaScript, TypeScript and JSX by Babel's parser.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { extname, join } = require("node:path");

const load = (name) => require(join(process.argv[2], name));
const babel = load("@babel/parser");

const LAYOUT = /^(start|end|loc|range|extra|interpreter|comments|\w+Comments)$/;

// What JSX keeps of a text between tags.
const jsxText = (text) =>
  text
    .replace(/\t/g, " ")
    .split(/ *(?:\r\n?|\n) */)
    .filter(Boolean)
    .join(" ");

function script(suffix, text) {
  const unambiguous = [["typescript", { disallowAmbiguousJSXLike: true }]];
  const bySuffix = { ".ts": ["typescript"], ".tsx": ["typescript", "jsx"], ".mts": unambiguous, ".cts": unambiguous };
  const plugins = bySuffix[suffix] ?? ["jsx"];
  const { program } = babel.parse(text.replace(/^\uFEFF/, ""), {
    sourceType: "unambiguous",
    allowReturnOutsideFunction: true,
    plugins: [...plugins, "decorators-legacy"],
  });
  return JSON.stringify(program, (key, value) => {
    if (LAYOUT.test(key)) return undefined;
    // Only "use strict" must be spelled with no escape.
    if (value?.type === "DirectiveLiteral") return [value.value === "use strict", value.extra.expressionValue];
    if (Array.isArray(value) && key === "body") return value.filter((each) => each.type !== "EmptyStatement");
    if (value?.key?.type === "StringLiteral" && !value.computed) {
      return { ...value, key: { type: "Identifier", name: value.key.value } };
    }
    if (key !== "children") return value;
    return value.map((each) => (each.type === "JSXText" ? jsxText(each.value) : each)).filter(Boolean);
  });
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (path) => {
    const suffix = extname(path);
    const text = readFileSync(path, "utf8");
    try {
      const tree = script(suffix, text);
      console.log(createHash("sha1").update(tree).digest("hex"));
    } catch (error) {
      if (error.code === "MODULE_NOT_FOUND") throw error;
      console.log("!");
    }
  });
