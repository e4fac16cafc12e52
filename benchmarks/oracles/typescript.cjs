// Print what the TypeScript compiler makes of the names in some files of a project.
// benchmarks/calls.py gives the format. `typescript` is found through NODE_PATH.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const root = process.argv[2];
const files = fs.readFileSync(0, "utf8").split("\n").filter(Boolean);
const relative = (file) => path.relative(root, file).split(path.sep).join("/");

function optionsOf(config) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const own = config ? ts.getParsedCommandLineOfConfigFile(config, {}, host).options : {};
  // Dependencies are not installed, so every project gets the most lenient resolution.
  return {
    ...own,
    allowJs: true,
    traceResolution: false,
    types: [],
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
}

function isCalled(name) {
  const callee = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  const use = callee.parent;
  if (ts.isJsxOpeningLikeElement(use)) return use.tagName === callee;
  return (ts.isCallOrNewExpression(use) || ts.isDecorator(use)) && use.expression === callee;
}

function isFunctionOrClass(declaration) {
  const holdsValue =
    ts.isVariableDeclaration(declaration) ||
    ts.isPropertyDeclaration(declaration) ||
    ts.isPropertyAssignment(declaration);
  const node = holdsValue ? declaration.initializer : declaration;
  return Boolean(node) && (ts.isClassLike(node) || (ts.isFunctionLike(node) && !ts.isAccessor(node)));
}

function place(declaration) {
  const source = declaration.getSourceFile();
  const file = relative(source.fileName);
  if (file.startsWith("..") || file.includes("node_modules/")) return null;
  const name = ts.getNameOfDeclaration(declaration);
  const line = source.getLineAndCharacterOfPosition((name ?? declaration).getStart()).line + 1;
  return [file, line, name ? name.getText() : "default"];
}

function judge(checker, name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declarations = symbol?.declarations ?? [];
  if (!declarations.length) return { targets: null, required: false };
  const direct = declarations.filter(isFunctionOrClass);
  // A variable also stands for the function or class that it holds.
  const held = direct.length ? [] : (checker.getTypeAtLocation(name).symbol?.declarations ?? []);
  return {
    targets: [...declarations, ...held].map(place).filter(Boolean),
    required: isCalled(name) && direct.some(place),
  };
}

const byConfig = new Map();
for (const file of files.map((file) => path.join(root, file))) {
  const config = ts.findConfigFile(path.dirname(file), (other) => other.startsWith(root) && fs.existsSync(other));
  byConfig.set(config, [...(byConfig.get(config) ?? []), file]);
}
for (const [config, group] of byConfig) {
  const program = ts.createProgram(group, optionsOf(config));
  const checker = program.getTypeChecker();
  for (const source of group.map((file) => program.getSourceFile(file))) {
    const visit = (node) => {
      if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
      if (ts.isMemberName(node) && !ts.isDeclarationName(node)) {
        const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
        console.log(JSON.stringify({ file: relative(source.fileName), line, name: node.text, ...judge(checker, node) }));
      }
      ts.forEachChild(node, visit);
    };
    visit(source);
  }
}
