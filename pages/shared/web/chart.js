function mount({ data, parentElement }) {
  const plot = parentElement.querySelector("[role=img]");
  parentElement.querySelector("figcaption").textContent = data.title;
  plot.style.height = `${data.figure.layout.height / 16}rem`;
  parentElement.querySelector(".rc-picture").onclick = () => savePicture(plot, data.title);
  draw(plot, data);
  return () => release(plot);
}
