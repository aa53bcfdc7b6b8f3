// A canvas with time along its bottom, whose cells tell their numbers to the pointer and to the
// arrow keys. All have the same margins, so that plots of one run share an axis.
import {make} from './dom.js';
import {clamp, roundStep, seconds, terse} from './format.js';
import {colour, onThemeChange} from './theme.js';

const PLOT_MARGIN = {left: 62, right: 70};

/** @typedef {{column: number, row: number}} Cell */

/** A subclass sets `columns` and `rows`, and has its own of the four methods that come first. */
export class Plot {
    /**
     * @param {string} label
     * @param {{start: number, end: number}} time
     * @param {{top: number, height: number, bottom: number}} frame in pixels
     */
    constructor(label, time, frame) {
        this.time = time;
        this.frame = frame;
        this.width = 0;
        this.columns = 1;
        this.rows = 1;
        this.cursor = {column: 0, row: 0};

        this.canvas = make('canvas', {tabindex: '0', role: 'img',
                                      'aria-label': `${label}; the arrow keys read it`});
        this.canvas.style.height = `${frame.top + frame.height + frame.bottom}px`;
        this.tip = make('div', {class: 'tip', role: 'status', hidden: ''});
        this.element = make('div', 'plot', this.canvas, this.tip);
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));

        this.canvas.addEventListener('pointermove', event => this.point(event));
        this.canvas.addEventListener('keydown', event => this.step(event));
        for (const name of ['pointerleave', 'blur'])
            this.canvas.addEventListener(name, () => this.showTip(undefined));
        new ResizeObserver(() => this.draw()).observe(this.element);
        onThemeChange(() => this.draw());
    }

    /** The origin is the top left corner of the frame. */
    paint() {}

    /** @param {number} x @param {number} y @returns {Cell | undefined} */
    cellAt(x, y) {
        return {column: Math.floor(x / this.width * this.columns),
                row: Math.floor(y / this.frame.height * this.rows)};
    }

    /** @param {Cell} cell */
    centreOf({column, row}) {
        return {x: (column + 0.5) / this.columns * this.width,
                y: (row + 0.5) / this.rows * this.frame.height};
    }

    /** @param {Cell} cell @returns {string[]} */
    describe(cell) {
        return [`${cell.column}, ${cell.row}`];
    }

    /** @param {number} time */
    xOf(time) {
        return (time - this.time.start) / (this.time.end - this.time.start) * this.width;
    }

    draw() {
        const {canvas, pen, frame} = this;

        this.width = this.element.clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right;
        if (this.width <= 0)
            return;

        canvas.width = Math.round(this.element.clientWidth * devicePixelRatio);
        canvas.height = Math.round((frame.top + frame.height + frame.bottom) * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.translate(PLOT_MARGIN.left, frame.top);
        pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
        pen.textBaseline = 'middle';

        this.drawTimeAxis();
        this.paint();
    }

    /** Three digits can't tell apart the ticks of a short time late in the run. */
    drawTimeAxis() {
        const {start, end} = this.time;
        const step = roundStep(end - start, Math.max(this.width / 90, 2));
        const decimals = clamp(-Math.floor(Math.log10(step)), 0, 9);

        for (let tick = Math.ceil(start / step); tick * step <= end + step / 1e3; tick++) {
            const time = tick * step;

            this.label(step < end / 50 ? `${time.toFixed(decimals)} s` : terse(seconds(time)),
                       this.xOf(time), this.frame.height + 14, 'center');
            this.pen.fillRect(Math.round(this.xOf(time)), this.frame.height, 1, 4);
        }
        this.label('time since the start', this.width / 2, this.frame.height + 31, 'center');
    }

    /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} side */
    label(text, x, y, side, name = 'faint') {
        this.pen.fillStyle = colour(name);
        this.pen.textAlign = side;
        this.pen.fillText(text, x, y);
    }

    /** @param {string} text */
    sideLabel(text) {
        this.pen.save();
        this.pen.rotate(-Math.PI / 2);
        this.label(text, -this.frame.height / 2, 8 - PLOT_MARGIN.left, 'center');
        this.pen.restore();
    }

    /**
     * A scale of colours under the right end.
     * @param {string[]} colours @param {string} low @param {string} high
     */
    drawScale(colours, low, high) {
        const [width, y] = [96, this.frame.height + 50];
        const x = this.width - width;

        for (let at = 0; at < width; at++) {
            this.pen.fillStyle = colours[Math.floor(at * colours.length / width)];
            this.pen.fillRect(x + at, y - 5, 1.5, 10);
        }
        this.label(low, x - 6, y, 'right');
        this.label(high, x + width + 6, y, 'left');
    }

    /**
     * A canvas is painted at whole pixels, wherever its box lies.
     * @param {PointerEvent} event
     */
    point(event) {
        const {left, top} = this.canvas.getBoundingClientRect();

        this.showTip(this.cellAt(Math.round(event.clientX - left) - PLOT_MARGIN.left,
                                 Math.round(event.clientY - top) - this.frame.top));
    }

    /** @param {KeyboardEvent} event */
    step(event) {
        /** @type {Record<string, number[]>} */
        const moves = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
        const move = moves[event.key];
        const size = this.tip.hidden ? 0 : event.shiftKey ? 10 : 1;

        if (move && !event.altKey) {
            event.preventDefault();
            this.showTip({column: clamp(this.cursor.column + size * move[0], 0, this.columns - 1),
                          row: clamp(this.cursor.row + size * move[1], 0, this.rows - 1)});
        }
    }

    /**
     * Without a cell of the plot, it hides the tip.
     * @param {Cell | undefined} cell
     */
    showTip(cell) {
        const {tip} = this;

        tip.hidden = !cell || cell.column < 0 || cell.column >= this.columns || cell.row < 0 ||
            cell.row >= this.rows;
        if (!cell || tip.hidden)
            return;

        const {x, y} = this.centreOf(cell);

        this.cursor = cell;
        tip.textContent = this.describe(cell).join('\n');
        tip.style.left = `${Math.max(Math.min(PLOT_MARGIN.left + x + 8,
                                              this.canvas.clientWidth - tip.offsetWidth), 0)}px`;
        tip.style.top = `${this.frame.top + y + 14}px`;
    }
}
