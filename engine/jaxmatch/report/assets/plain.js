// Matches whose inputs are not at hand: the two labels.

review.start({
  show(row) {
    const ends = row === undefined ? [] : endsOf(row);
    const cards = ends.map((entity) => card(entity, html("h2", {}, entities.label[entity])));
    $("view").replaceChildren(html("div.cards", {}, cards));
  },
});
