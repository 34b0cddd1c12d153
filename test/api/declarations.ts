// The package's types, flattened to one line for each export, signature, property and member of a union.
import { readFileSync } from "node:fs";
import ts from "typescript";
import { inCheckout } from "../support/markdown.ts";

const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const OPTIONS = {
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.NodeNext,
  types: [],
};

/** The source of each JavaScript entry point, by the name that a program imports. */
function entryPoints() {
  const { name, exports } = JSON.parse(readFileSync(inCheckout("package.json"), "utf8"));
  const modules = Object.entries(exports).filter(([, target]) => target.types);
  return modules.map(([path, { types }]) => ({
    specifier: name + path.slice(1),
    source: inCheckout(types.replace("./dist/", "").replace(".d.ts", ".ts")),
  }));
}

const isOurs = (symbol) => symbol.declarations?.some((node) => !node.getSourceFile().fileName.includes("node_modules"));

class Flattener {
  lines = [];
  #described = new Set();

  constructor(checker) {
    this.checker = checker;
  }

  resolve(symbol) {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  describe(symbol) {
    if (this.#described.has(symbol)) return;
    this.#described.add(symbol);
    const { checker } = this;
    if (symbol.flags & ts.SymbolFlags.Type) this.#describeType(symbol.name, checker.getDeclaredTypeOfSymbol(symbol));
    if (symbol.flags & ts.SymbolFlags.Value) this.#describeValue(symbol.name, checker.getTypeOfSymbol(symbol));
    for (const declaration of symbol.declarations) this.#followReferences(declaration);
  }

  /** A type that is not exported is still promised where an exported one uses it. */
  #followReferences(node) {
    if (ts.isBlock(node) || (node.name && ts.isPrivateIdentifier(node.name))) return;
    if (ts.isTypeReferenceNode(node)) {
      const symbol = this.resolve(this.checker.getSymbolAtLocation(node.typeName));
      if (isOurs(symbol) && !(symbol.flags & ts.SymbolFlags.TypeParameter)) this.describe(symbol);
    }
    ts.forEachChild(node, (child) => this.#followReferences(child));
  }

  /** The compiler orders a union by when it first met each member, so they are sorted here. */
  #text(members) {
    const texts = members.map((member) => this.checker.typeToString(member, undefined, FORMAT));
    return texts.sort().join(" | ").replace("false | true", "boolean");
  }

  #describeValue(name, type) {
    const signatures = [...type.getCallSignatures(), ...type.getConstructSignatures()];
    if (signatures.length === 0) this.lines.push(`const ${name}: ${this.#text([type])}`);
    for (const signature of signatures) {
      this.lines.push(`function ${name}${this.checker.signatureToString(signature, undefined, FORMAT)}`);
    }
  }

  #describeType(name, type) {
    if (type.isUnion()) {
      for (const member of type.types) this.lines.push(`type ${name} includes ${this.#text([member])}`);
      return;
    }
    const properties = type.getProperties().filter((property) => isOurs(property) && !property.name.startsWith("#"));
    if (properties.length === 0) {
      const text = this.checker.typeToString(type, undefined, FORMAT | ts.TypeFormatFlags.InTypeAlias);
      this.lines.push(`type ${name} = ${text}`);
    }
    for (const property of properties) {
      const mark = property.flags & ts.SymbolFlags.Optional ? "?" : "";
      this.#describeProperty(`type ${name}.${property.name}${mark}`, this.checker.getTypeOfSymbol(property));
    }
  }

  /** The names of an enum get a line each, since a later release may add one. */
  #describeProperty(path, type) {
    const members = type.isUnion() ? type.types : [type];
    const others = members.filter((member) => !member.isStringLiteral());
    this.lines.push(`${path}: ${others.length > 0 ? this.#text(others) : "a name"}`);
    for (const member of members) {
      if (member.isStringLiteral()) this.lines.push(`${path} includes "${member.value}"`);
    }
  }
}

export function declarations() {
  const entries = entryPoints();
  const program = ts.createProgram(entries.map(({ source }) => source), OPTIONS);
  const checker = program.getTypeChecker();
  const flattener = new Flattener(checker);
  for (const { specifier, source } of entries) {
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(source)))) {
      const symbol = flattener.resolve(exported);
      const kind = symbol.flags & ts.SymbolFlags.Value ? "value" : "type";
      flattener.lines.push(`export ${specifier} ${kind} ${exported.name}`);
      flattener.describe(symbol);
    }
  }
  return flattener.lines;
}
