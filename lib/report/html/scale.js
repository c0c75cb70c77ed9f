// The axis of changes. It is even in the logarithm of the ratio near zero, and compressed further
// out, so that a tenfold change leaves room to read the others against the threshold.

const ROUND_CHANGES = [-50, 100, -20, 20, -10, 10, -90, 900, 50, -75, 300, -30, 30, -99, -15, 15, -40, -2, 2, -1, 1];

const tickText = change => `${change > 0 ? "+" : ""}${+change.toPrecision(4)}%`;

// `at` gives a change's place, from 0 to 1. Changes that are off the axis stay at its ends.
// The axis is nearly even up to `evenFor` thresholds.
function scaleFor(changes, threshold, evenFor) {
  const ratio = change => Math.log(Math.min(Math.max(1 + change / 100, 1e-4), 1e4));
  const knee = evenFor * Math.max(ratio(threshold), 0.005);
  const bent = change => Math.asinh(ratio(change) / knee);
  let [low, high] = [bent(-1.5 * Math.max(threshold, 0.5)), bent(1.5 * Math.max(threshold, 0.5))];
  for (const change of changes) {
    if (Number.isFinite(change)) [low, high] = [Math.min(low, bent(change)), Math.max(high, bent(change))];
  }
  const at = change => Math.min(Math.max(0.04 + 0.92 * (bent(change) - low) / (high - low), 0), 1);

  // Round changes, each with the `room` that its text takes.
  function ticks(room) {
    const apart = (a, b) => Math.abs(at(a) - at(b)) >= (room(tickText(a)) + room(tickText(b))) / 2;
    const chosen = [0];
    for (const change of [-threshold, threshold, ...ROUND_CHANGES]) {
      const fits = at(change) > 0.03 && at(change) < 0.97;
      if (fits && chosen.every(other => apart(other, change))) chosen.push(change);
    }
    return chosen;
  }
  return { at, ticks };
}

// An interval from a few noisy pairs can be huge, so it widens the axis only so far.
function scaleOfRows(rows, threshold) {
  const reach = ({ change, interval }) => (interval ?? []).map(end =>
    Math.min(Math.max(end, change - 3 * threshold), change + 3 * threshold));
  const changes = rows.filter(row => row.change !== null)
    .flatMap(row => [row.change, -row.threshold, ...reach(row)]);
  return scaleFor(changes, threshold, 2);
}

