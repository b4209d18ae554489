// A collection's cards: sorting them, listing their holders, and finding them by a holder's name.
const sorting = document.getElementById("sorting");
if (sorting) {
  const cards = document.getElementById("cards");
  const byShare = [...cards.children];
  const names = JSON.parse(sorting.dataset.names);
  const lowerNames = names.map((name) => name.toLowerCase());
  const classes = JSON.parse(sorting.dataset.classes ?? "[]");

  // The test of whether the member at a place in `names` holds the card's shape.
  const holding = (card) => {
    const bytes = atob(card.querySelector(".holders").dataset.bits);
    return (place) => bytes.charCodeAt(place >> 3) & (128 >> (place & 7));
  };

  const listHolders = (card) => {
    const holds = holding(card);
    const byClass = new Map();
    names.forEach((name, place) => {
      if (holds(place)) (byClass.get(classes[place]) ?? byClass.set(classes[place], []).get(classes[place])).push(name);
    });
    card.querySelector(".holders").replaceChildren(...[...byClass.keys()].sort().map((of) => {
      const line = document.createElement("p");
      if (of !== undefined) line.append(Object.assign(document.createElement("span"), { className: "tag", textContent: of || "no class" }), " ");
      line.append(byClass.get(of).join(" · "));
      return line;
    }));
  };

  // A whole name finds just what that member holds. A part of names adds to what the labels find.
  searchByName = (text) => {
    const wanted = text.trim().toLowerCase();
    const placesWhere = (test) => lowerNames.flatMap((name, place) => (test(name) ? [place] : []));
    const whole = placesWhere((name) => name === wanted);
    const places = whole.length || wanted.length < 3 ? whole : placesWhere((name) => name.includes(wanted));
    return (card, isFound) => (isFound && !whole.length) || places.some(holding(card));
  };

  document.addEventListener("toggle", ({ target }) => {
    if (target.matches(".card[open]")) listHolders(target);
  }, true);
  sorting.addEventListener("click", ({ target }) => {
    const by = target.dataset.sort;
    if (!by) return;
    cards.append(...(by === "share" ? byShare : [...byShare].sort((a, b) => b.dataset[by] - a.dataset[by])));
    for (const button of sorting.children) button.setAttribute("aria-pressed", button === target);
    refresh(cards);
  });
  sorting.hidden = false;
}
