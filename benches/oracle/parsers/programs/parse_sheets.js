// SCSS by Dart Sass's parser, Less by its own, and GraphQL by graphql-js.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { extname, join } = require("node:path");

const load = (name) => require(join(process.argv[2], name));
let sass;

// Sass leaves selectors, custom properties and unknown at-rules as text until it compiles.
const PIECE = /("(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|\\[\da-f]{1,6}\s?|\\.|url\([^)]*\))|\/\*[^]*?\*\/|\/\/.*/gi;

const requoted = (text) => text.replace(/"(?:[^"\\]|\\[^])*"|'([^'"]*)'/g, (all, inside) => (inside === undefined ? all : `"${inside}"`));

function scss(text) {
  sass ??= load("sass").loadParserExports_();
  const kept = [];
  const code = String(sass.parse(text, "scss", undefined)).replace(PIECE, (all, literal) =>
    literal || /^\/\*[^]*#\{/.test(all) ? `\0${kept.push(requoted(all))}\0` : " ",
  );
  const spaced = code.replace(/[ \t\n\r\f]+/g, " ");
  return [spaced.replace(/(?<=^|[,;{(>~]) | (?=$|[,;{})>~])/g, ""), kept];
}

const LESS_LAYOUT = /^(_\w+|\w*[iI]ndex|fileInfo|parent|parse|\w*[bB]locks|nodeVisible|rootNode|object_id|parent_ids)$/;

function less(text) {
  // A plugin is run as it is parsed.
  const inert = text.replaceAll("@plugin", "@import");
  let tree;
  load("less").parse(inert, { processImports: false }, (error, root) => (tree = error ? null : root));
  const isCode = (node) => node?.type !== "Comment";
  return JSON.stringify(tree.rules.filter(isCode), function (key, value) {
    if (LESS_LAYOUT.test(key) || key === "isSpaced" || key === "quote") return undefined;
    // The space before a selector is kept as a combinator, and never printed.
    if (key === "elements" && value?.[0].combinator.emptyOrWhitespace) value[0].combinator = {};
    if (Array.isArray(value)) return value.filter(isCode);
    // A plain value stays text, as does what a selector has in parentheses.
    const isText = typeof value === "string" && ["Anonymous", "Element"].includes(this.type);
    return isText ? requoted(value).replace(/\s+/g, " ").replace(/(?<=^|[,(]) | (?=$|[,)!])/g, "") : value;
  });
}

function graphql(text) {
  const { parse } = load("graphql");
  return parse(text, { noLocation: true });
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (path) => {
    const text = readFileSync(path, "utf8");
    try {
      const tree = ({ ".scss": scss, ".less": less }[extname(path)] ?? graphql)(text);
      console.log(createHash("sha1").update(JSON.stringify(tree)).digest("hex"));
    } catch (error) {
      if (error.code === "MODULE_NOT_FOUND") throw error;
      console.log("!");
    }
  });
