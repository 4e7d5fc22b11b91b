// JavaScript, TypeScript and JSX by Babel's parser; Vue by its own compiler.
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
  const plugins = { ".ts": ["typescript"], ".tsx": ["typescript", "jsx"] }[suffix] ?? ["jsx"];
  const { program } = babel.parse(text.replace(/^\uFEFF/, ""), {
    sourceType: "unambiguous",
    allowReturnOutsideFunction: true,
    plugins: [...plugins, "decorators-legacy"],
  });
  return JSON.stringify(program, (key, value) => {
    if (LAYOUT.test(key)) return undefined;
    if (key !== "children") return value;
    return value.map((each) => (each.type === "JSXText" ? jsxText(each.value) : each)).filter(Boolean);
  });
}

function vue(text) {
  const { descriptor, errors } = load("@vue/compiler-sfc").parse(text);
  if (errors.length) throw errors[0];
  const { code } = load("@vue/compiler-dom").compile(descriptor.template?.content ?? "", { comments: false });
  const scripts = [descriptor.script, descriptor.scriptSetup].filter(Boolean);
  const styles = descriptor.styles.map((style) => style.content.replace(/\s/g, ""));
  return [script(".ts", code), ...scripts.map((each) => script(".ts", each.content)), ...styles].join();
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (path) => {
    const suffix = extname(path);
    const text = readFileSync(path, "utf8");
    try {
      const tree = suffix === ".vue" ? vue(text) : script(suffix, text);
      console.log(createHash("sha1").update(tree).digest("hex"));
    } catch (error) {
      if (error.code === "MODULE_NOT_FOUND") throw error;
      console.log("!");
    }
  });
