// The stepped line of a series. uPlot's own loses a step that has no known neighbour, or that ends out of view.

/** Milliseconds since 1970. */
export type Range = [start: number, end: number];

export interface Series {
  label: string;
  times: Float64Array;
  /** NaN where it is unknown, which leaves a gap. */
  values: Float64Array;
  /** A level holds for the time after its sample. Anything else is a rate, which holds for the time before. */
  isLevel?: boolean;
}

/** Canvas pixels from times and values. */
export interface Projection {
  x(time: number): number;
  y(value: number): number;
}

/** A shorter line would not be seen. */
const MIN_PIXELS = 2;

/** The first position whose time is at least `time`, or the length. */
function search(times: Float64Array, time: number): number {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** NaN where it is unknown. */
export function valueAt({ times, values, isLevel }: Series, time: number): number {
  const next = search(times, time);
  if (isLevel) return values[times[next] === time ? next : next - 1] ?? NaN;
  return next === 0 ? NaN : values[next] ?? NaN;
}

/** Visits each known step that lies in the range, wholly or in part, cut to fit it. */
function eachStep(series: Series, [start, end]: Range, visit: (from: number, to: number, value: number) => void): void {
  const { times, values, isLevel } = series, count = isLevel ? times.length : times.length - 1;
  for (let i = Math.max(0, search(times, start) - 1); i < count && times[i] <= end; i++) {
    const from = Math.max(start, times[i]), to = Math.min(end, times[i + 1] ?? end);
    const value = values[isLevel ? i : i + 1];
    if (Number.isFinite(value) && (from < to || (isLevel && i === count - 1))) visit(from, to, value);
  }
}

/** The highest value that is drawn within the range. */
export function highest(series: Series, range: Range): number {
  let most = 0;
  eachStep(series, range, (_from, _to, value) => most = Math.max(most, value));
  return most;
}

/** Steps that follow each other without a gap, in pixels. */
interface Run {
  left: number;
  /** The column that it has reached, and the time at which its latest step ends. */
  right: number;
  end: number;
  /** The heights at which it entered that column and at which it stands, and its extremes there. */
  entry: number;
  level: number;
  top: number;
  bottom: number;
}

/** The line and the area under it. However many steps fall on one column of pixels, it gets only its extremes. */
export function stepPaths(series: Series, range: Range, { x, y }: Projection): { stroke: Path2D; fill: Path2D } {
  const stroke = new Path2D(), fill = new Path2D(), floor = y(0);
  let run: Run | undefined;

  function lineTo(left: number, top: number): void {
    stroke.lineTo(left, top);
    fill.lineTo(left, top);
  }

  function finishColumn({ right, entry, level, top, bottom }: Run): void {
    // A stretch that is drawn twice would lose its dashes.
    if (top < Math.min(entry, level)) lineTo(right, top);
    if (bottom > Math.max(entry, level)) lineTo(right, bottom);
    lineTo(right, level);
  }

  function finishRun(): void {
    if (!run) return;
    finishColumn(run);
    if (run.right - run.left < MIN_PIXELS) lineTo(run.left + MIN_PIXELS, run.level);
    fill.lineTo(run.right, floor);
    fill.closePath();
  }

  eachStep(series, range, (from, to, value) => {
    const level = y(value), right = Math.round(x(to));
    if (run?.end !== from) {
      finishRun();
      const left = Math.round(x(from));
      run = { left, right: left, end: to, entry: level, level, top: level, bottom: level };
      stroke.moveTo(left, level);
      fill.moveTo(left, floor);
      fill.lineTo(left, level);
    }
    run.end = to;
    run.level = level;
    run.top = Math.min(run.top, level);
    run.bottom = Math.max(run.bottom, level);
    if (right === run.right) return;
    finishColumn(run);
    lineTo(right, level);
    run = { ...run, right, entry: level, top: level, bottom: level };
  });
  finishRun();
  return { stroke, fill };
}
