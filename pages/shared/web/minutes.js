// A number or a date that is still being typed differs from the server's tidy form of it.
const isHalfTyped = (field) => field === document.activeElement && (field.inputMode === "decimal" || field.type === "date");

// Fills the form from the server, but never over text that the server has not yet seen.
function fill(form, data) {
  const link = window.riskcoreLink;
  const subject = JSON.stringify(data.subject);
  const isNew = form.subject !== subject;
  if (form.markup !== data.markup) form.innerHTML = form.markup = data.markup;
  if (isNew || (data.heard === link.number && !link.unsent[subject])) {
    for (const [name, text] of Object.entries({ ...data.values, ...link.unsent[subject] })) {
      const field = form.elements[name];
      if (field.value === text || (isHalfTyped(field) && !isNew)) continue;
      if (field instanceof RadioNodeList) field.forEach((choice) => (choice.checked = choice.value === text));
      else field.value = text;
    }
  }
  form.subject = subject;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => link.keep(subject, target.name, target.value);
  link.onProblem = (text) => (form.querySelector("[role=alert]").textContent = text);
  link.retype = () => new FormData(form).forEach((text, name) => link.keep(subject, name, text));
}

function mount({ data, parentElement }) {
  const start = () => fill(parentElement.querySelector("form"), data);
  if (window.riskcoreLink) start();
  else addEventListener("riskcore-link", start, { once: true });
}
