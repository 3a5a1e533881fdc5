
"use strict";
const input = document.querySelector("#find");

// The addresses of "10.0.0.4" or "10.0.0.0/24" as [start, end), or null for any other text.
function addresses(text) {
  const parts = /^(\d+)\.(\d+)\.(\d+)\.(\d+)(?:\/(\d+))?$/.exec(text);
  if (!parts) return null;
  const octets = parts.slice(1, 5).map(Number);
  const length = Number(parts[5] ?? 32);
  if (length > 32 || octets.some((octet) => octet > 255)) return null;
  const address = octets.reduce((sum, octet) => sum * 256 + octet);
  const size = 2 ** (32 - length);
  const start = address - (address % size);
  return [start, start + size];
}

function matches(item, query, wanted) {
  if (!wanted) return `${item.textContent} ${item.title}`.toLowerCase().includes(query);
  const [start, end] = item.dataset.range.split(" ").map(Number);
  return start < wanted[1] && wanted[0] < end;
}

function filter() {
  const query = input.value.trim().toLowerCase();
  const wanted = addresses(query);
  let total = 0;
  for (const network of document.querySelectorAll(".network")) {
    const isNamed = !wanted && network.querySelector("h3").textContent.toLowerCase().includes(query);
    const found = new Set();
    for (const item of network.querySelectorAll("[data-range]")) {
      const isMatch = query !== "" && matches(item, query, wanted);
      item.hidden = !isMatch && !isNamed;
      if (isMatch) found.add(`#${item.id}`);
      total += item.hidden ? 0 : 1;
    }
    for (const block of network.querySelectorAll(".strip a")) {
      const isFound = block.classList.toggle("found", found.has(block.getAttribute("href")));
      if (isFound && block.matches(".narrow")) block.parentNode.append(block);
    }
    const folded = network.querySelector(".folded");
    if (folded) {
      folded.hidden = !folded.querySelector("[data-range]:not([hidden])");
      folded.open = query !== "";
    }
    network.hidden = found.size === 0 && !isNamed;
  }
  document.querySelector("output").value = query && `${total} ${total === 1 ? "match" : "matches"}`;
}

if (input) {
  input.closest("search").hidden = false;
  input.addEventListener("input", filter);
  // A link must not lead to a tile that is filtered out or folded away.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(".network a");
    const tile = link && document.querySelector(link.getAttribute("href"));
    if (tile?.hidden) {
      input.value = "";
      filter();
    }
    tile?.closest(".folded")?.setAttribute("open", "");
  });
}
