// Shows each line's labelled tokens, with its record beside them.

// Each of the model's labels: a short name, a hue, and what it means.
const LABELS = {
  QTY: ["quantity", 45, "How many: “2” in “2 cups flour”."],
  UNIT: ["unit", 20, "The measure: “cups” in “2 cups flour”."],
  SIZE: ["size", 340, "How big: “large” in “3 large eggs”."],
  B_NAME_TOK: ["name", 120, "The first word of a name: “olive” in “2 tbsp olive oil”."],
  I_NAME_TOK: ["rest of name", 100, "A later word of a name: “oil” in “2 tbsp olive oil”."],
  NAME_VAR: ["variant", 160, "One of several kinds: “beef” in “1 cup beef or chicken stock”."],
  NAME_MOD: ["shared word", 180, "Part of each name: “dried” in “1 tsp dried oregano or thyme”."],
  NAME_SEP: ["between names", 70, "Separates two names: “or” in “2 tbsp butter or margarine”."],
  PREP: ["preparation", 210, "What to do to it: “sifted” in “1 cup flour, sifted”."],
  PURPOSE: ["purpose", 300, "What it is for: “for frying” in “vegetable oil, for frying”."],
  COMMENT: ["comment", 260, "Any other remark: “to taste” in “salt, to taste”."],
  PUNC: ["punctuation", null, "Commas, brackets and the like."],
};

// The fields of a record whose names do not explain themselves.
const FIELDS = {
  each: "The size of each thing counted: “14 oz” in “2 (14 oz) cans”.",
  or: "Another name, or another way to say the amount: “250 g” in “1 cup (250 g)”.",
  plus: "Added to the amount before: “2 oz” in “1 lb 2 oz”.",
  confidence: "The model's probability that every word of the line has the right label.",
};

const SLICE_MILLISECONDS = 30; // of tagging, before the browser gets a turn

const [text, legend, lines] = ["text", "legend", "lines"].map((id) => document.getElementById(id));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

/** A box in the label's colour, with `word` above the label's short name. */
function chip(word, label) {
  const [name, hue, meaning] = LABELS[label];
  const made = element("span", { className: "chip", title: meaning }, word);
  made.append(element("small", {}, name));
  made.style.background = hue === null ? "#eee" : `hsl(${hue}, 80%, 88%)`;
  return made;
}

function drawRecord(record) {
  const fields = [
    ...record.names.map((name, i) => [(i && record.names_relation) || "name", name]),
    ...record.amounts.map((amount) => [amount.relation ?? "amount", amount.text]),
    ...["size", "preparation", "comment", "purpose"].map((field) => [field, record[field]]),
    ["confidence", `${Math.round(record.confidence * 100)}%`],
  ];
  const list = element("dl", { className: "record" });
  for (const [field, value] of fields) {
    if (!value) continue;
    list.append(element("dt", { title: FIELDS[field] ?? "" }, field), element("dd", {}, value));
  }
  return list;
}

function drawLine({ tokens, record }) {
  const chips = element("p", { className: "tokens" });
  for (const [word, label] of tokens) chips.append(chip(word, label));
  if (!tokens.length) chips.append("No labels: this line is too long, or has no words.");
  return [chips, drawRecord(record)];
}

let shown = []; // a {line, node, tagged} for each row on the page. Nothing else is remembered.

function untaggedRow(line) {
  return { line, node: element("div", { className: "line" }, line), tagged: false };
}

function filledLines(value) {
  return value.split("\n").filter((line) => line.trim());
}

/** Makes the rows match the text box. Only lines that are new get new rows. */
function matchRows() {
  const wanted = filledLines(text.value);

  // Rows before the first change and after the last stay as they are.
  const most = Math.min(shown.length, wanted.length);
  let head = 0;
  while (head < most && shown[head].line === wanted[head]) head++;
  let tail = 0;
  while (head + tail < most && shown.at(-1 - tail).line === wanted.at(-1 - tail)) tail++;

  // Between those, a row is used again if its line is still there.
  const spare = new Map();
  for (const row of shown.slice(head, shown.length - tail)) {
    if (!spare.has(row.line)) spare.set(row.line, []);
    spare.get(row.line).push(row);
  }
  const middle = wanted
    .slice(head, wanted.length - tail)
    .map((line) => spare.get(line)?.shift() ?? untaggedRow(line));
  for (const { node } of [...spare.values()].flat()) node.remove();

  let next = lines.children[head] ?? null;
  for (const { node } of middle) {
    if (node === next) next = node.nextSibling;
    else lines.insertBefore(node, next);
  }
  shown = [...shown.slice(0, head), ...middle, ...shown.slice(shown.length - tail)];
}

/** The index of the row for the caret's line, or for the last line above it that has one. */
function caretRow() {
  const caret = text.selectionDirection === "backward" ? text.selectionStart : text.selectionEnd;
  const end = `${text.value}\n`.indexOf("\n", caret);
  return Math.max(filledLines(text.value.slice(0, end)).length - 1, 0);
}

/** How far the rows must scroll for the caret's to be in view: its top, if it is too tall. */
function distanceToCaretRow() {
  const node = shown[caretRow()]?.node;
  if (!node) return 0;
  const top = node.offsetTop - lines.scrollTop;
  return Math.min(top, Math.max(top + node.offsetHeight - lines.clientHeight, 0));
}

function showCaretRow() {
  lines.scrollTop += distanceToCaretRow();
}

/** Tags rows for one slice of time, those nearest the caret first. Says whether any are left. */
function tagSome(read) {
  const caret = caretRow();
  const waiting = [...shown.keys()].filter((index) => !shown[index].tagged);
  waiting.sort((a, b) => Math.abs(b - caret) - Math.abs(a - caret));
  const end = performance.now() + SLICE_MILLISECONDS;
  while (waiting.length && performance.now() < end) {
    const row = shown[waiting.pop()];
    row.tagged = true;
    row.node.replaceChildren(...drawLine(read(row.line)));
  }
  return waiting.length > 0;
}

/** `read` gives a line's {tokens, record}. */
function startPage(read, showStatus) {
  for (const [field, meaning] of Object.entries(FIELDS)) {
    legend.append(element("dt", {}, field), element("dd", {}, meaning));
  }
  for (const [label, [, , meaning]] of Object.entries(LABELS)) {
    legend.append(element("dt", {}, chip(label, label)), element("dd", {}, meaning));
  }

  let timer;
  function tagAll(follow) {
    clearTimeout(timer);
    const more = tagSome(read);
    showStatus(more ? "Tagging…" : "Ready.");
    if (follow) showCaretRow();
    // Rows grow as they are tagged. Keep up with the caret's, unless the reader has scrolled away.
    if (more) timer = setTimeout(() => tagAll(Math.abs(distanceToCaretRow()) < 2));
  }
  function update() {
    matchRows();
    tagAll(true);
  }
  text.addEventListener("input", update);
  document.addEventListener("selectionchange", () => {
    if (document.activeElement === text) showCaretRow();
  });
  update();
}

export { startPage }; // last, to show that the file is whole
