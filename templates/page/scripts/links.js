// Opens a card when it is linked to.
(() => {
  function openLinkedCard() {
    const card = document.getElementById(location.hash.slice(1));
    if (card) card.open = true;
  }

  addEventListener("hashchange", openLinkedCard);
  openLinkedCard();
})();
