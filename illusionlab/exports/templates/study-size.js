// Shows the plate at the visual angle that it was found for, or as near to that as there is room.
const CARD_CM = 5.398;
const GAP = 12;
const [FINE_CELL, MOST_SNAP] = [8, 0.12];

// The card is kept in the screen's own pixels, which a change of zoom leaves alone.
const pixelsPerCm = (card) => card / CARD_CM / devicePixelRatio;
const degreesOf = (cm, distance) => (360 / Math.PI) * Math.atan2(cm / 2, distance);
const widthAt = (degrees, distance) => 2 * distance * Math.tan((degrees * Math.PI) / 360);

// The plate and the square beside it are equally high.
function layout({ card, distance }, room) {
  const wanted = (widthAt(study.degrees, distance) * pixelsPerCm(card)) / study.aspect;
  const beside = Math.min(room.height, (room.width - GAP) / (study.aspect + 1));
  const above = Math.min((room.height - GAP) / 2, room.width / Math.max(study.aspect, 1));
  const stacked = beside < Math.min(wanted, above);
  const most = stacked ? above : beside;
  let height = Math.min(wanted, most);
  // Fine stripes are of one width only if each covers whole pixels.
  const unit = study.rows / devicePixelRatio;
  const whole = unit * Math.min(Math.round(height / unit), Math.floor(most / unit));
  if (height < FINE_CELL * unit && Math.abs(whole / height - 1) <= MOST_SNAP) height = whole;
  return { stacked, height, cm: (height * study.aspect) / pixelsPerCm(card) };
}

// The stage has a size only while it is shown, so it is shown for an instant that is never painted.
function room() {
  const [trial, hidden] = [find("#trial"), find("#trial").hidden];
  trial.hidden = false;
  const box = find("#stage").getBoundingClientRect();
  trial.hidden = hidden;
  return box;
}

// Returns what an answer records of it.
function arrange(view) {
  const { stacked, height, cm } = layout(view, room());
  Object.assign(find("#stage").style, { flexDirection: stacked ? "column" : "row", gap: `${GAP}px` });
  Object.assign(find(".stimulus").style, { width: `${height * study.aspect}px`, height: `${height}px` });
  Object.assign(find("#comparison").style, { width: `${height}px`, height: `${height}px` });
  const pinched = cm * visualViewport.scale;
  return {
    degrees: Number(degreesOf(pinched, view.distance).toFixed(2)),
    width_cm: Number(pinched.toFixed(2)),
    distance_cm: view.distance,
    measured: view.measured ? "yes" : "no",
  };
}

function adviceOn(view) {
  const { cm } = layout(view, room());
  const seen = degreesOf(cm, view.distance);
  if (seen > (1 - MOST_SNAP) * study.degrees) return "";
  const near = Math.round(cm / widthAt(study.degrees, 1));
  const remedy = near >= 25 ? `Come to ${near} cm if you can, and type that.` : "A larger window or screen would be better.";
  return `The pictures should be ${study.degrees}\u00b0 wide to your eye, and there is room for ${seen.toFixed(1)}\u00b0. ${remedy}`;
}
