// Starts Pyodide, with purecrf in it.

const PYODIDE = new URL("node_modules/pyodide/", document.baseURI).href;

const PROGRAM = `
import json, sys
sys.path.insert(0, "/purecrf.pyz")
from purecrf import InputError
from purecrf.ingredients import parse
from purecrf.ingredients.markup import Shown
from purecrf.ingredients.record import ingredient_tagger

tagger = ingredient_tagger()

def read(line):
    try:
        tokens = [[Shown(token.text).text, token.label] for token in tagger.tag_text(line)]
    except InputError:  # too many tokens to tag, though the line still has a record
        tokens = []
    return json.dumps({"tokens": tokens, "record": parse(line).as_dict()})

read
`;

/** A zip with no comment ends in a record of 22 bytes, which starts with "PK", 5, 6. */
function isWholeZip(bytes) {
  return new DataView(bytes).getUint32(bytes.byteLength - 22) === 0x504b0506;
}

// For each kind of file that Pyodide fetches: its media type, and a test that it is whole.
const KINDS = {
  wasm: ["application/wasm", WebAssembly.validate],
  json: ["application/json", (bytes) => JSON.parse(new TextDecoder().decode(bytes))],
  zip: ["application/zip", isWholeZip],
};

/**
 * If one of its files fails, loadPyodide may neither return nor throw, and it has no option for
 * passing them in. So while it runs, its calls to fetch go through `load`.
 */
async function startPyodide(load, loadScript) {
  const [loadPyodide] = await Promise.all([
    loadScript(PYODIDE + "pyodide.mjs", "loadPyodide"),
    loadScript(PYODIDE + "pyodide.asm.js", "_createPyodideModule"), // or it is imported unwatched
  ]);
  const plainFetch = window.fetch;
  return new Promise((resolve, reject) => {
    window.fetch = (url, options) => {
      const [type, isWhole] = KINDS[String(url).split(".").pop()];
      const headers = { "Content-Type": type };
      const open = (bytes) => isWhole(bytes) && new Response(bytes, { headers });
      return new Promise((answer) => load(url, open, options).then(answer, reject));
    };
    loadPyodide({ indexURL: PYODIDE }).then(resolve, reject);
  }).finally(() => (window.fetch = plainFetch));
}

/** Gives a function from a line to its {tokens, record}. The loaders are those of index.html. */
async function startPython(load, loadScript) {
  const started = startPyodide(load, loadScript);
  async function openBundle(bytes) {
    const python = await started;
    python.FS.writeFile("/purecrf.pyz", new Uint8Array(bytes));
    return python.runPython(PROGRAM);
  }
  // `started` comes first, so that its failure is not blamed on the bundle.
  const [, read] = await Promise.all([started, load("purecrf.pyz", openBundle)]);
  return (line) => JSON.parse(read(line));
}

export { startPython }; // last, to show that the file is whole
