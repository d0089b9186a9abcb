// Runs in every frame while a person demonstrates. It is sent as source text, so it may use nothing from outside itself.

import type { PageApi } from '../../browser/page/api.js';
import type { Target } from '../../skill/target.js';
import type { Move, RawStep } from '../demonstration.js';

export interface Gesture extends Move {
  /** How many of the clicks just before it were really its beginning. */
  absorbs?: number;
}

export function reportGestures(binding: string): void {
  const TOGGLE = 'input[type="checkbox"], input[type="radio"]';
  const REPORTS_CHANGE = `select, option, ${TOGGLE}, input[type="file"], input[type="range"]`;
  const DRAG_AFTER_PIXELS = 12;
  const ask = <M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): ReturnType<PageApi[M]> =>
    Reflect.get(window, '__belay')(method, args);
  const idOf = (element: Element): number => ask('identify', [element])[0] ?? 0;
  const report = (step: RawStep, more: Partial<Gesture> = {}): void => Reflect.get(window, binding)({ step, ...more });
  const nameOf = (element: Element): Target | undefined =>
    ask('nameTarget', ask('controlAround', idOf(element)), 'act', [], []);

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    handle: (element: HTMLElement, event: WindowEventMap[Type]) => void,
  ): void {
    const listener = (event: WindowEventMap[Type]): void => {
      const [element] = event.composedPath();
      if (event.isTrusted && element instanceof Element) handle(element as HTMLElement, event);
    };
    window.addEventListener(type, listener, true);
  }

  // Named when the gesture begins, because by its end the page may have changed or removed the element.
  let pressed: { target?: Target; element: HTMLElement; x: number; y: number } | undefined;
  let clicked: Target | undefined;
  const fields = new WeakMap<Element, Target | undefined>();

  on('pointerdown', (element, { clientX: x, clientY: y }) => {
    pressed = undefined;
    // A replay clicks the middle of its target, which for the background could be any control.
    if (element.matches('html, body')) return;
    const control = element.closest('label')?.control ?? element;
    pressed = control.matches(REPORTS_CHANGE) ? undefined : { target: nameOf(element), element, x, y };
    // Some controls are hidden, and only their label can be named.
    if (!pressed) fields.set(control, nameOf(control) ?? nameOf(element));
  });
  on('pointerup', (_, { clientX, clientY, button }) => {
    if (!pressed?.target) return;
    const { target, element } = pressed;
    const by = { x: Math.round(clientX - pressed.x), y: Math.round(clientY - pressed.y) };
    const selectsText = element.matches('input, textarea') || getSelection()?.isCollapsed === false;
    if (Math.hypot(by.x, by.y) < DRAG_AFTER_PIXELS) report({ action: button === 2 ? 'right-click' : 'click', target });
    else if (!selectsText) report({ action: 'drag', target, by });
    [clicked, pressed] = [target, undefined];
  });
  on('dblclick', (element) => {
    if (clicked && !element.matches('input, textarea'))
      report({ action: 'double-click', target: clicked }, { absorbs: 2 });
  });
  on('drop', (element) => {
    if (pressed?.target) report({ action: 'drag', target: pressed.target, to: nameOf(element) });
  });

  on('focusin', (element) => fields.set(element, nameOf(element) ?? fields.get(element)));
  function reportValue(element: HTMLElement): void {
    const target = fields.get(element) ?? nameOf(element);
    const input = element as HTMLInputElement;
    if (input.type === 'file') {
      const value = input.files?.[0]?.name;
      const chooser = target ?? clicked;
      if (value && chooser) report({ action: 'upload', target: chooser, value }, { absorbs: target ? 0 : 1 });
    } else if (!target) return;
    else if (element.matches(TOGGLE)) report({ action: input.checked ? 'check' : 'uncheck', target });
    else if (element instanceof HTMLSelectElement)
      report({ action: 'select', target, value: element.selectedOptions[0]?.label ?? '' });
    else {
      const secret =
        input.type === 'password' || /password|one-time-code|cc-(number|csc)/.test(input.autocomplete ?? '');
      report({ action: 'fill', target, value: ask('value', idOf(element)) }, { secret });
    }
  }
  on('input', reportValue);

  on('keydown', (element, { key, ctrlKey, metaKey, isComposing }) => {
    const isMultiline = element.isContentEditable || element.matches('textarea');
    const isTyping = isMultiline || element.matches('input');
    const modified = ctrlKey || metaKey;
    const commands =
      key === 'Escape' ||
      (key === 'Enter' && (!isMultiline || modified)) ||
      (!element.matches(REPORTS_CHANGE) &&
        ((key === ' ' && !isTyping) || (/^Arrow(Up|Down)$/.test(key) && !isMultiline)));
    if (!commands || isComposing) return;
    const target = element === document.body ? undefined : (fields.get(element) ?? nameOf(element));
    report({ action: 'press', key: `${modified ? 'ControlOrMeta+' : ''}${key === ' ' ? 'Space' : key}`, target });
  });
  // Editors that draw the text themselves cancel the input event.
  on('keyup', (element, { key }) => {
    if (element.isContentEditable && (key.length === 1 || key === 'Backspace')) reportValue(element);
  });
}
