/** Shows the button that was last clicked as pressed, and until then the first. */
export function oneOf(buttons: HTMLButtonElement[]): HTMLButtonElement[] {
  const press = (chosen: HTMLButtonElement | undefined): void => {
    for (const button of buttons) button.ariaPressed = String(button === chosen);
  };
  for (const button of buttons) button.addEventListener("click", press.bind(null, button));
  press(buttons[0]);
  return buttons;
}
