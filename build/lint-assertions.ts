// A lint rule for uses of uvu's assertions that pass whatever happens.

type Node = Deno.lint.Node;

/** How many values each assertion compares. A further argument is only a label. */
const OPERANDS: Readonly<Record<string, number>> = { is: 2, equal: 2, match: 2, instance: 2, type: 2, ok: 1 };

function assertionName({ callee }: Deno.lint.CallExpression): string | undefined {
  if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier") return undefined;
  return callee.object.type === "Identifier" && callee.object.name === "assert" ? callee.property.name : undefined;
}

function isText(node: Node | undefined): boolean {
  return node?.type === "TemplateLiteral" || (node?.type === "Literal" && typeof node.value === "string");
}

function faultOf(name: string, args: Node[]): string | undefined {
  const [first, second] = args;
  if (name === "throws" && isText(second)) return "uvu takes this text for a label. Give a RegExp or a function.";
  if (name === "throws" && "async" in first && first.async) return "An async function rejects, and never throws.";
  if (args.length < (OPERANDS[name] ?? 0)) return "The expected value is missing.";
  const isAlwaysTrue = ["ArrayExpression", "ObjectExpression", "ArrowFunctionExpression"].includes(first?.type);
  if (name === "ok" && (isAlwaysTrue || isText(first))) return "This value is always true.";
  return undefined;
}

const plugin: Deno.lint.Plugin = {
  name: "rdmamon",
  rules: {
    "assertion-can-fail": {
      create: (context) => ({
        CallExpression(node): void {
          const name = assertionName(node);
          const message = name && faultOf(name, node.arguments);
          if (message) context.report({ node, message });
        },
      }),
    },
  },
};

export default plugin;
