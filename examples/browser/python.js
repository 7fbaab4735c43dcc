// Starts Pyodide, and says so when a download goes wrong.

export const PATIENCE_SECONDS = 20;
const PYODIDE = new URL("node_modules/pyodide/", import.meta.url).href;

const PROGRAM = `
import json, sys
sys.path.insert(0, "/purecrf.pyz")
from purecrf import InputError
from purecrf.ingredients import ingredient_tagger, parse

tagger = ingredient_tagger()

def read(line):
    try:
        tokens = [[token.text, token.label] for token in tagger.tag_text(line)]
    except InputError:  # too many tokens to tag, though the line still has a record
        tokens = []
    return json.dumps({"tokens": tokens, "record": parse(line).as_dict()})

read
`;

/**
 * Gives a function from a line to its {tokens, record}, or throws if a download fails.
 * Calls `onStall(true)` when no download has moved for a while, but goes on waiting, and calls
 * `onStall(false)` whenever one moves.
 */
export async function startPython(onStall) {
  let timer;
  let loading = true;
  let unfinished = 0; // downloads. With none, the wait is for the processor, which is no stall.
  function onProgress() {
    clearTimeout(timer);
    if (!loading) return;
    onStall(false);
    if (unfinished) timer = setTimeout(onStall, PATIENCE_SECONDS * 1000, true);
  }

  // If its .wasm file fails, loadPyodide neither returns nor throws, and it has no option for
  // passing the file in. So while it loads, its calls to fetch go through `download`.
  const plainFetch = window.fetch;
  const failure = new Promise((_, reject) => {
    window.fetch = (url, options) => {
      unfinished++;
      onProgress();
      const response = download(url, plainFetch(url, options), onProgress).finally(() => {
        unfinished--;
        onProgress();
      });
      response.catch(reject);
      return response.catch(() => new Promise(() => {})); // reported once, by `failure`
    };
  });
  try {
    return await Promise.race([load(), failure]);
  } finally {
    loading = false;
    clearTimeout(timer);
    window.fetch = plainFetch;
  }
}

/** Imports one of Pyodide's scripts by way of fetch, since `import` shows no progress. */
async function importScript(name) {
  const code = await (await fetch(PYODIDE + name)).arrayBuffer();
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  try {
    return await import(url);
  } catch {
    throw new Error(`${name} was cut short, or this browser cannot run it`);
  } finally {
    URL.revokeObjectURL(url);
  }
}

async function load() {
  const [{ loadPyodide }, bundle] = await Promise.all([
    importScript("pyodide.mjs"),
    fetch("purecrf.pyz"),
    importScript("pyodide.asm.js"), // or loadPyodide would import it, unwatched
  ]);
  const python = await loadPyodide({ indexURL: PYODIDE });
  python.FS.writeFile("/purecrf.pyz", new Uint8Array(await bundle.arrayBuffer()));
  const read = python.runPython(PROGRAM);
  return (line) => JSON.parse(read(line));
}

/** The response to `request`, once all of it has arrived. */
async function download(url, request, onProgress) {
  const name = String(url).split("/").pop();
  function cut() {
    throw new Error(`the download of ${name} was cut short`);
  }
  const response = await request.catch(cut);
  if (!response.ok) throw new Error(`${name} is missing (HTTP ${response.status})`);
  const watcher = new TransformStream({
    transform(chunk, stream) {
      onProgress();
      stream.enqueue(chunk);
    },
  });
  const bytes = await new Response(response.body.pipeThrough(watcher)).arrayBuffer().catch(cut);
  if (!name.endsWith(".wasm")) return new Response(bytes);
  // A server that gives no length can stop early without any error.
  if (!WebAssembly.validate(bytes)) {
    throw new Error(`${name} was cut short, or this browser cannot run it`);
  }
  return new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
}
