// Takes the files and folders that are dropped on the page.

/** A file dropped on the agent's card is attached. Else it goes in the folder it lands on. */
export function acceptDrops(page, area) {
  const targetOf = (event) => event.target.closest(".ask, [data-folder]") ?? page.files.element;
  const mark = (target) => {
    area.querySelector(".dropping")?.classList.remove("dropping");
    target?.classList.add("dropping");
  };
  area.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    mark(targetOf(event));
  };
  area.ondragleave = () => mark();
  area.ondrop = async (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    mark();
    const target = targetOf(event);
    const { folder = page.files.folder } = target.dataset;
    if (target === page.ask.element) page.ask.attach({ file });
    else page.uploads.add(folder, await dropped(event.dataTransfer));
  };
}

/** Return [{path, file}] for what was dropped. A folder has no file. */
async function dropped(transfer) {
  const found = [];
  const visit = async (entry) => {
    if (entry.name.startsWith(".")) return;
    const path = entry.fullPath.slice(1);
    if (entry.isFile) {
      found.push({ path, file: await new Promise((...ends) => entry.file(...ends)) });
      return;
    }
    found.push({ path });
    const reader = entry.createReader();
    const read = () => new Promise((...ends) => reader.readEntries(...ends));
    for (let batch = await read(); batch.length; batch = await read()) {
      for (const child of batch) await visit(child);
    }
  };
  const items = [...transfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await visit(entry);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}
