// Saves a text as it is typed, and a number once it is finished: "1" may be the start of "1/2".
// A page is left only once all its fields are saved.
(() => {
  const find = (selector) => document.querySelector(selector);
  const [unsaved, entries] = [new Set(), new Map()];
  let queue = Promise.resolve();
  let timer, unfinished;

  function say(text, failed = false) {
    find("#status").textContent = text;
    find("#status").classList.toggle("failed", failed);
  }

  async function post(body) {
    const reply = await fetch(".", { method: "POST", body }).catch(() => {
      throw new Error("The marking command is no longer running.");
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }

  async function saveAll() {
    const errors = [];
    for (const field of [...unsaved]) {
      if (field === unfinished) continue;
      const [entry, value] = [entries.get(field), field.value];
      try {
        entry.seen.push((await post(JSON.stringify({ ...entry, value }))).id);
        if (field.value === value) unsaved.delete(field);
      } catch (error) {
        errors.push(error.message);
      }
    }
    if (errors.length) say(`Not saved. ${errors[0]}`, true);
    else say(unfinished ? "Enter or Tab saves the number" : "Saved");
  }

  const save = () => (queue = queue.then(saveAll));
  const finish = () => ((unfinished = null), save());
  const leave = (link) => finish().then(() => link && !unsaved.size && location.assign(link.href));

  for (const field of document.querySelectorAll("[data-entry]")) {
    entries.set(field, JSON.parse(field.dataset.entry));
    field.addEventListener("input", () => {
      unsaved.add(field);
      unfinished = field.matches("input") ? field : null;
      say("Saving…");
      clearTimeout(timer);
      timer = setTimeout(save, 250);
    });
    field.addEventListener("blur", () => unsaved.has(field) && finish());
    field.addEventListener("keydown", (event) => {
      const asks = field.closest("label").previousElementSibling?.matches(".flag");
      if (event.key !== "Enter" || !(field.matches("input") || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (asks) unsaved.add(field); // which lets it stand
      leave(find("#unmarked"));
    });
  }

  document.addEventListener("keydown", (event) => {
    const link = find({ PageUp: "#back", PageDown: "#forward" }[event.key] ?? "#none");
    if (link) (event.preventDefault(), leave(link));
  });

  document.addEventListener("click", (event) => {
    const { target } = event;
    if (target.matches("a:not([target])") && unsaved.size) (event.preventDefault(), leave(target));
    if (target.matches(".reuse")) {
      const comment = find("textarea");
      comment.value = `${comment.value}\n${target.textContent}`.trim();
      comment.dispatchEvent(new Event("input"));
      comment.focus();
    }
    if (target.matches("#publish")) {
      say("Writing…");
      post("").then(({ notices }) => say(["Written.", ...notices].join("\n")), (error) => say(error.message, true));
    }
  });

  window.addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  find(".columns input")?.select();
})();
