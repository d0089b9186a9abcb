// Every number that steers the search for a fix. They were set on the drift corpus and on seed 1 of the generated
// redesigns. How much each signal adds to an element's score is in ../anchors/likeness.ts.

/** Scores run from 0 to 1. */
export const SCORE = {
  /** Below this an element is not tried, unless it keeps the old name or id. */
  least: 0.3,
  /** A translated control is still tried if its layout alone scores this. */
  sameLayout: 0.45,
  /** Two candidates that are closer than this are tied. */
  clearMargin: 0.04,
  /** Close enough that a risky word in the new label, such as "order", was in the old one too. */
  sameCommand: 0.85,
  /** A hidden element has no place or neighbours to compare, and only suggests where to look. */
  leastHidden: 0.2,
  /** An element that shows the expected value needs little else in common with the old one. */
  leastWithValue: 0.1,
  /** An input is repeated in many places, so finding it says less. */
  leastForEcho: 0.25,
  leastWithoutValue: 0.6,
  /** Another element that scores this much higher is the value's proper place. */
  betterPlaceMargin: 0.15,
  /** For an element that does not react, such as a heading with the same words as a link. */
  inertPenalty: 0.1,
  /** For a toolbar that listens for its buttons' clicks, and so resembles each of them. */
  holderPenalty: 0.2,
} as const;

/** What an option adds to the cost of a plan. The cheapest plan is tried first. */
export const COST = {
  /** A new target, by how far it is trusted. */
  trust: { named: 0.5, keyed: 0.8, likely: 2, tied: 3.5 },
  /** For each target that still needs an experiment. */
  doubt: 0.5,
  /** Trying the step that failed once more, unchanged. */
  failedStep: 0.4,
  /** Looking for other ways round a step that works. */
  secondLook: 3,
  newFieldPlace: 0.5,
  pickAfterTyping: 0.5,
  listToButtons: 2,
  widgetToSelect: 0.4,
  madeOptional: 2,
  movedPage: 1,
  dismiss: 1,
  /** More for closing the dialog that the step before worked in. */
  dismissOwn: 4,
  /** Less for a date in the format that its field asks for. */
  respelled: -0.2,
  confirm: 0.8,
  sortAgain: 1,
  pressEnter: 3,
  hover: 4,
  /** An added click costs `most`, less `perPoint` for each point of CLICK_POINTS, and at least `least`. */
  addedClick: { most: 6, least: 1.5, perPoint: 0.4, perPlace: 0.4 },
  /** Leaving a step out, by why it seems needless. Each has a second cost for when the evidence is weaker. */
  drop: { idle: [1.5, 2.5], resultShown: [0.3, 2.5], alreadyOpen: [1.5, 3], requestMade: 4 },
} as const;

/** How likely a click is to reveal a missing target. */
export const CLICK_POINTS = {
  /** It says that it opens the part of the page where the hidden target is. */
  opensTarget: 5,
  /** It reads as "Apply", and an earlier step's result is pending. */
  applies: 3,
  nearTarget: 3,
  justAppeared: 2.5,
  isNew: 2,
  sharesWords: 2,
  opensSomething: 1.5,
  goesOn: 1.5,
  button: 1,
  link: -1,
} as const;

export const SEARCH = {
  /** Getting one step further is worth about one guess, so the search goes deep before it goes wide. */
  progress: 3.5,
  /** Going back to an earlier state costs a replay, so of two near equals the one at hand goes first. */
  atHand: 2,
  /** A plan may cost this, and `perStep` more for each step that it has passed. */
  mostCost: 12,
  perStep: 1.5,
} as const;

export const LIMIT = {
  timeMs: 90_000,
  stepMs: 8000,
  /** Options tried, other than steps that work as they are written. */
  moves: 60,
  /** Options are tried best first, so after this many with no step gained the rest are hopeless. */
  movesStuck: 20,
  /** A fault that shows on every other load may not show in the first search. */
  searches: 4,
  candidates: 3,
  fieldPlaces: 2,
  /** Rows of a list in which a column's value is looked for. */
  rowsCompared: 10,
  /** Clicks tried as the first, second and third added step. */
  addedClicks: [6, 2, 1],
  pagesAbove: 2,
  links: 5,
  /** Characters. A longer text is a panel that listens for clicks, and not a control. */
  commandLength: 50,
  /** A listener this many times larger than the old control is its toolbar. */
  holderSize: 8,
  /** From 0 to 1. A picker's entries lie some eight levels below what holds its buttons too. */
  nearInTree: 0.2,
} as const;
