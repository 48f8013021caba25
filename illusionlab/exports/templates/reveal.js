const proofs = [...document.querySelectorAll(".proof")];
const isShown = (proof) => proof.getAttribute("aria-pressed") === "true";
for (const proof of proofs) {
  proof.addEventListener("click", () => {
    proof.setAttribute("aria-pressed", !isShown(proof));
    // Until the pointer leaves, a click outranks the hover.
    proof.classList.add("clicked");
  });
  proof.addEventListener("mouseleave", () => proof.classList.remove("clicked"));
}
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() !== "r" && event.key !== "Escape") return;
  const show = event.key !== "Escape" && !proofs.every(isShown);
  for (const proof of proofs) proof.setAttribute("aria-pressed", show);
});
