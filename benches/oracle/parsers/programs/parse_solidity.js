// solc's own tree, without positions and documentation.
const { createHash } = require("crypto");
const { readFileSync } = require("fs");
const solc = require(process.argv[2]);

const settings = { stopAfter: "parsing", outputSelection: { "*": { "": ["ast"] } } };
const unseen = /^(id|assignments|documentation|.*[sS]rc|.*Locations?)$/;
const plain = (key, value) => (unseen.test(key) && key !== "storageLocation" ? undefined : value);

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (path) => {
    // One compiler reads every file, whichever version that asks for.
    const content = readFileSync(path, "utf8").replace(/\bsolidity(?=[^;"]*\d\.\d)/g, "anything");
    const input = { language: "Solidity", sources: { a: { content } }, settings };
    const tree = JSON.parse(solc.compile(JSON.stringify(input))).sources?.a?.ast;
    console.log(tree ? createHash("sha1").update(JSON.stringify(tree, plain)).digest("hex") : "!");
  });
