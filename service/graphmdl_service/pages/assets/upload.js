
// The upload. Files are read for a preview whenever they or the controls change, and stored only after one.

function setUpUpload(form) {
  const NO_LABELS = "(none)";
  const { files: chooser, graph: nameField } = form.elements;
  const button = form.querySelector("button.main"), words = button.textContent, panel = byId("preview");
  const controls = all("[name]", byId("reading"));
  let newest = 0, suggestedName = "";

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

  /** Fields with one of a control's values, which `tell` cannot match by name. */
  const withValues = (message) => message
    .replace("`directed=true` or `directed=false`", "a direction under `directed`")
    .replace("`directed=false`", "“undirected” under `directed`")
    .replace("`header=false`", "“data” under `header`");

  function bodyOf(fields) {
    const files = [...chooser.files], body = new FormData();
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (size > Number(form.dataset.mostBytes)) throw new Error("These files are over the server's size limit.");
    for (const file of files) body.append("files", file);
    for (const field of fields.filter((each) => (each.type === "checkbox" ? each.checked : each.value))) {
      body.append(field.name, field.value === NO_LABELS ? "" : field.value);
    }
    return { body };
  }

  function tableOf({ name, header, rows, roles }) {
    const row = (tag, cells, className = "") =>
      element("tr", { className }, ...cells.map((cell) => element(tag, { title: cell }, cell)));
    const top = roles.length ? roles.map((role) => (role === "value" ? "property" : role)) : rows[0].map((_, at) => `${at + 1}`);
    const head = element("thead", {}, row("th", top, "roles"), ...(header ? [row("th", header)] : []));
    const table = element("table", {}, head, element("tbody", {}, ...rows.map((cells) => row("td", cells))));
    return [element("h4", { hidden: !name }, name), element("div", { className: "rows" }, table)];
  }

  function factsOf(graph) {
    const size = [
      ...(graph.graphs > 1 ? [counted(graph.graphs, "graph")] : []),
      counted(graph.vertices, "vertex", "vertices"),
      counted(graph.edges, `${graph.directed ? "directed" : "undirected"} edge`),
    ];
    const commonest = (counts) => {
      const names = Object.keys(counts).sort((a, b) => counts[b] - counts[a]);
      return names.slice(0, 8).join(", ") + (names.length > 8 ? `, and ${names.length - 8} more` : "") || "none";
    };
    const labels = ` Vertex labels: ${commonest(graph.vertex_label_counts)}. Edge labels: ${commonest(graph.edge_label_counts)}.`;
    return [
      element("p", {}, element("b", {}, `${size.join(", ")}.`), labels),
      element("ul", {}, ...graph.notes.map((note) => element("li", {}, inWordsOf(form, withValues(note))))),
    ];
  }

  function buttonFor({ meaning, options }) {
    const onclick = () => {
      for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
      byId("reading").open = true;
      preview();
    };
    return element("button", { type: "button", onclick }, meaning[0].toUpperCase() + meaning.slice(1));
  }

  function show({ graph, problem, tables, choices }) {
    tell(form, withValues(problem ?? ""));
    panel.replaceChildren(...(graph ? factsOf(graph) : []), ...tables.flatMap(tableOf), ...choices.map(buttonFor));
    if (problem && !choices.length) byId("reading").open = true;
    const names = [...new Set(tables.flatMap((table) => table.header ?? (table.roles.length ? [] : table.rows[0])))];
    const options = (values) => values.filter(Boolean).map((value) => new Option(value));
    byId("upload-columns").replaceChildren(...options(names));
    byId("upload-labels").replaceChildren(...options([NO_LABELS, ...names, ...Object.keys(graph?.property_key_counts ?? {})]));
  }

  function setState(label, canUpload) {
    Object.assign(button, { textContent: label, disabled: !canUpload });
    form.setAttribute("aria-busy", label !== words);
  }

  function failed(error) {
    if ([401, 403].includes(error.status)) location.assign("/sign-in");
    return error.message;
  }

  async function preview() {
    const turn = ++newest;
    let result = { tables: [], choices: [] };
    setState("Reading…", false);
    try {
      if (chooser.files.length) result = await (await call("PUT", "/api/preview", bodyOf(controls))).json();
    } catch (error) {
      result.problem = failed(error);
    }
    if (turn !== newest) return;
    show(result);
    setState(words, !!result.graph);
  }

  chooser.addEventListener("change", () => {
    const names = [...chooser.files].map((file) => file.name);
    if (["", suggestedName].includes(nameField.value)) {
      nameField.value = suggestedName = names[0]?.split(".")[0] ?? "";
    }
    // What was chosen for the earlier files says nothing about these.
    for (const control of controls) control.type === "checkbox" ? (control.checked = false) : (control.value = "");
    for (const select of all("[data-file]", form)) select.replaceChildren(select.options[0], ...names.map((name) => new Option(name, name)));
    preview();
  });
  byId("reading").addEventListener("change", preview);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const graph = nameField.value.trim(), page = `/graphs/${encodeURIComponent(graph)}`;
    const isTaken = all("[data-graph]").some((row) => row.dataset.graph === graph);
    if (nameField.type !== "hidden" && isTaken && !confirm(`There is a graph “${graph}” already. Replace it?`)) return;
    tell(form, "");
    setState("Loading…", false);
    try {
      const response = await call("PUT", `/api${page}`, bodyOf(all("[name]:not([name=files], [name=graph])", form)));
      const { notes } = await response.json();
      sessionStorage.setItem("notes", JSON.stringify(notes.map((note) => inWordsOf(form, withValues(note)))));
      location.assign(page);
    } catch (error) {
      tell(form, withValues(failed(error)));
      setState(words, true);
    }
  });
}

if (byId("upload")) setUpUpload(byId("upload"));
