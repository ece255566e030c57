// @ts-check
// Prints the definitions in the files named on standard input, with the uses that the TypeScript checker resolves.
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const files = fs.readFileSync(0, "utf8").split("\n");
const program = ts.createProgram(files, {
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  target: ts.ScriptTarget.ES2022,
  types: [],
});
const checker = program.getTypeChecker();
const sources = files.flatMap((file) => program.getSourceFile(file) ?? []);

/** @typedef {{path: string, line: number}} Place */
/** @type {Map<ts.Node, Place & {name: string, kind: string, first: number, last: number, callers: Place[]}>} */
const definitions = new Map();

/** @type {(node: ts.Node, offset?: number) => Place} */
function place(node, offset = node.getStart()) {
  const source = node.getSourceFile();
  return { path: path.relative(".", source.fileName), line: source.getLineAndCharacterOfPosition(offset).line + 1 };
}

/** @type {(node: ts.NamedDeclaration, kind: string, whole?: ts.Node) => void} */
function define(node, kind, whole = node) {
  if (!node.name || !ts.isIdentifier(node.name)) return;
  const first = place(whole, whole.getStart(undefined, true)).line;
  definitions.set(node, { ...place(node.name), name: node.name.text, kind, first, last: place(whole, whole.end).line, callers: [] });
}

for (const node of sources.flatMap((source) => [...source.statements])) {
  if (ts.isFunctionDeclaration(node)) {
    define(node, "function");
  } else if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) {
    define(node, "type");
  } else if (ts.isClassDeclaration(node)) {
    define(node, "type");
    node.members.filter(ts.isMethodDeclaration).forEach((method) => define(method, "method"));
  } else if (ts.isVariableStatement(node)) {
    const [variable] = node.declarationList.declarations;
    if (variable?.initializer && ts.isFunctionLike(variable.initializer)) define(variable, "function", node);
  }
}

const names = new Set([...definitions.values()].map((definition) => definition.name));

/** @type {(node: ts.Node) => void} */
function findUses(node) {
  if (ts.isIdentifier(node) && names.has(node.text)) {
    let symbol = checker.getSymbolAtLocation(node);
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    // The callers of an overloaded or merged name outlive an edit to one of its declarations.
    if (symbol?.declarations?.length === 1) definitions.get(symbol.declarations[0])?.callers.push(place(node));
  }
  ts.forEachChild(node, findUses);
}

sources.forEach(findUses);
console.log(JSON.stringify([...definitions.values()]));
