// Vue, Svelte, Astro and MDX, each by its own compiler.
// The answer is JSON: the digests of the code, a page to be drawn, and the styles.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { extname, join } = require("node:path");

const resolver = createRequire(join(process.argv[2], "any"));
const load = (name) => import(resolver.resolve(name)).then((found) => found.default ?? found);

const LAYOUT = /^(start|end|loc|\w+_loc|position|range|extra|comments|\w+Comments|trailingComma)$/;
function plain(key, value) {
  if (LAYOUT.test(key) || (key === "raw" && this.type === "Literal")) return undefined;
  // JSX splits its text at either kind of line end.
  if (this.type === "JSXText" && typeof value === "string") return value.replaceAll("\r\n", "\n");
  if (Array.isArray(value) && key === "body") return value.filter((each) => each.type !== "EmptyStatement");
  if (typeof value?.key?.value === "string" && !value.computed) return { ...value, key: { type: "Identifier", name: value.key.value } };
  return typeof value === "bigint" ? `${value}` : value;
}
const digest = (tree) => createHash("sha1").update(JSON.stringify(tree, plain)).digest("hex");

async function script(text, plugins = ["typescript"]) {
  const options = { sourceType: "module", allowReturnOutsideFunction: true, plugins };
  return digest((await load("@babel/parser")).parse(text, options).program);
}

async function vue(text) {
  const { descriptor, errors } = (await load("@vue/compiler-sfc")).parse(text);
  if (errors.length) throw errors[0];
  const { template, customBlocks, styles } = descriptor;
  const options = { comments: false, mode: "module", prefixIdentifiers: true, expressionPlugins: ["typescript"] };
  const { compile } = await load("@vue/compiler-dom");
  const rendering = template && !template.lang ? [compile(template.content, options).code] : [];
  const scripts = [descriptor.script, descriptor.scriptSetup].filter(Boolean);
  const code = [...rendering, ...scripts.map((each) => each.content)].map((each) => script(each));
  const others = [...customBlocks, ...(template?.lang ? [template] : [])].map((each) => each.content);
  const heads = [...scripts, ...styles].map((each) => each.attrs);
  return { code: [await Promise.all(code), others, heads], styles: styles.map((each) => [each.lang, each.content]) };
}

const tag = (name, own, inside) => `<${name} a=${digest(own)}>${inside}</${name}>`;
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

async function svelte(text) {
  const { fragment, instance, module, css } = (await load("svelte/compiler")).parse(text, { modern: true });
  // The compiler drops the whitespace at the edges of a block.
  const page = (nodes) => nodes.map(drawn).join("");
  function drawn(node) {
    if (node.type === "Text") return escaped(node.data);
    if (node.type === "Comment") return "";
    const parts = Object.entries(node).filter(([, value]) => value?.type === "Fragment");
    const own = { ...node, ...Object.fromEntries(parts.map(([key]) => [key, true])) };
    const inside = parts.map(([, part]) => page(part.nodes));
    if (node.type === "RegularElement") return tag(node.name, own, inside);
    return tag("x-block", own, inside.map((each) => each.trim()).join("|") || "x");
  }
  const language = css?.attributes.find((each) => each.name === "lang")?.value[0].data;
  return { code: digest([instance, module]), page: page(fragment.nodes), styles: css ? [[language, css.content.styles]] : [] };
}

async function astro(text) {
  const { ast, diagnostics } = await (await import(resolver.resolve("@astrojs/compiler"))).parse(text);
  if (diagnostics.some((each) => each.severity === 1)) throw diagnostics[0];
  const code = [];
  const styles = [];
  const page = (nodes) => nodes.map(drawn).join("");
  function drawn(node) {
    const source = () => node.children.map((each) => each.value ?? " x ").join("");
    if (node.type === "text") return node.value;
    if (node.type === "frontmatter") code.push(script(node.value));
    if (node.type === "expression") {
      code.push(script(`[${node.children.map((each) => (each.type === "text" ? each.value : " x, ")).join("")}\n]`.replace(/ x, (\s*[):}\]])/g, " x$1"), ["typescript", "jsx"]));
      return tag("x-block", null, page(node.children.filter((each) => each.type !== "text")) || "x");
    }
    if (!node.children) return "";
    const attributes = node.attributes.map(({ name, kind, value }) => {
      if (kind !== "expression" && kind !== "spread") return [name, kind, value];
      code.push(script(`(${kind === "spread" ? name : value}\n)`, ["typescript", "jsx"]));
      return kind === "spread" ? kind : name;
    });
    const named = (name) => node.attributes.find((each) => each.name === name)?.value;
    if (node.name === "style") styles.push([named("lang"), source()]);
    else if (node.name === "script") code.push(named("type") ? source() : script(source()));
    else return tag(node.type === "element" ? node.name : "x-block", [node.name, attributes], page(node.children));
    return tag(node.name, attributes, "");
  }
  const drawing = page(ast.children);
  const settled = await Promise.allSettled(code);
  if (settled.some((each) => each.reason)) throw new Error("a script is not valid");
  return { code: settled.map((each) => each.value), page: drawing, styles };
}

async function mdx(text) {
  const { createProcessor } = await import(resolver.resolve("@mdx-js/mdx"));
  const [, front = "", body] = text.match(/^\uFEFF?(?:---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|$))?(.*)$/s);
  const layout = { text: /[ \t\r\n]+/g, inlineCode: /\r?\n/g };
  const words = ({ type, value }) => (layout[type] ? value.replace(layout[type], " ") : value?.replaceAll("\r\n", "\n"));
  const plain = (node) => ({
    ...node,
    value: node.data?.estree ? null : node.value?.type ? plain(node.value) : words(node),
    attributes: node.attributes?.map(plain),
    children: node.children?.map(plain),
  });
  return { code: digest(plain(createProcessor().parse(body))), front, styles: [] };
}

const READERS = { ".vue": vue, ".svelte": svelte, ".astro": astro, ".mdx": mdx };

(async () => {
  for await (const path of require("node:readline").createInterface({ input: process.stdin })) {
    try {
      console.log(JSON.stringify(await READERS[extname(path)](readFileSync(path, "utf8").replace(/^\uFEFF/, ""))));
    } catch (error) {
      if (/MODULE_NOT_FOUND/.test(error.code)) throw error;
      console.log("!");
    }
  }
})();
