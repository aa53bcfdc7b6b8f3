// A table that sorts and searches, and has elements only for the rows that are near the view. Its
// order and its search are choices of the address, named after its label.
import {choose, chooseTyped, follow, slug} from './address.js';
import {make} from './dom.js';
import {bytes, count} from './format.js';
import {isPrinting} from './theme.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value what it sorts by; text is also searched
 * @property {(row: Row) => Node | string} show
 * @property {string} style its cells' class
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} [sort] the title of the column that it is sorted by at first
 * @property {boolean} [ascends]
 * @property {boolean} [searches]
 * @property {(text: string) => ((row: Row) => boolean) | undefined} [search] for special texts
 * @property {string} [hint] in the empty search field
 */

/** A list of at most so many rows needs no search. */
export const FEW_ROWS = 15;

const ROW_HEIGHT = 30; // as --row
const ROWS_HELD = 80;
const ROWS_BEFORE = 30;
const ROWS_PRINTED = 200;

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} value
 * @param {(value: number) => string} format
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, format = count) {
    return {title, value, style: '',
            show: row => make('span', value(row) ? '' : 'zero', format(value(row)))};
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} value
 * @returns {Column<Row>}
 */
export function textColumn(title, value, style = 'left') {
    return {title, value, style,
            show: row => make('span', {class: 'cut', title: value(row)}, value(row))};
}

/** @param {string} path */
export function pathCell(path) {
    return make('span', {class: 'cut path', title: path}, make('bdi', {dir: 'ltr'}, path));
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} value
 * @returns {Column<Row>}
 */
export function pathColumn(title, value) {
    return {title, value, style: 'wide', show: row => pathCell(value(row))};
}

/** @returns {Column<Volume>[]} */
export function volumeColumns() {
    return [numberColumn('Read', row => row.bytes_read, bytes),
            numberColumn('Written', row => row.bytes_written, bytes)];
}

/** @template Row */
export class Table {
    /**
     * @param {string} label
     * @param {Row[]} rows
     * @param {Column<Row>[]} columns
     * @param {TableOptions<Row>} options
     */
    constructor(label, rows, columns, options = {}) {
        this.key = slug(label);
        this.columns = columns;
        this.specialSearch = options.search;
        this.sortedBy = columns.find(column => column.title === options.sort);
        this.ascends = Boolean(options.ascends);
        this.rows = rows;
        this.matches = rows;
        this.first = 0; // the index of the first row that has an element

        this.headings = columns.map(column => this.heading(column));
        this.body = make('tbody', '');
        this.spacers = [0, 1].map(() => make('tbody', {class: 'spacer', 'aria-hidden': 'true'},
                                             make('tr', '', make('td', ''))));
        this.table = make('table', {'aria-label': label},
                          make('thead', '', make('tr', '', ...this.headings)),
                          this.spacers[0], this.body, this.spacers[1]);
        this.view = make('div', {class: 'table', tabindex: '0'}, this.table);
        this.search = make('input', {type: 'search', placeholder: options.hint || 'Search',
                                     'aria-label': `Search ${label}`});
        this.status = make('span', {class: 'note', role: 'status'});
        this.printNotice = make('p', 'note alarm in-print');
        this.element = make('div', '',
                            options.searches && make('div', 'controls', this.search, this.status),
                            this.view, this.printNotice);

        this.view.addEventListener('scroll', () => this.fill(this.view.scrollTop));
        this.view.addEventListener('refill', () => this.fill(this.view.scrollTop));
        this.search.addEventListener('input', () => {
            this.filter();
            chooseTyped(this.search, `${this.key}.search`);
        });
        this.setRows(rows);
        this.followAddress();
    }

    /** As the address has it: a title, after a minus sign if it descends. */
    order() {
        return this.sortedBy ? `${this.ascends ? '' : '-'}${this.sortedBy.title}` : '';
    }

    followAddress() {
        const usual = this.order();
        const unsorted = this.rows;

        follow(`${this.key}.sort`, chosenOrder => {
            const order = chosenOrder || usual;

            if (order !== this.order()) {
                this.ascends = !order.startsWith('-');
                this.sortedBy = this.columns.find(each => each.title === order.replace(/^-/, ''));
                this.setRows(order ? this.rows : unsorted);
            }
        });
        follow(`${this.key}.search`, words => {
            if (words !== this.search.value && this.element.contains(this.search)) {
                this.search.value = words;
                this.filter();
            }
        });
    }

    /** @param {Column<Row>} column */
    heading(column) {
        const button = make('button', {type: 'button'}, column.title);

        button.addEventListener('click', () => {
            this.ascends = column === this.sortedBy ? !this.ascends : column.style !== '';
            this.sortedBy = column;
            this.setRows(this.rows);
            choose(button, {[`${this.key}.sort`]: this.order()});
        });
        return make('th', {scope: 'col', class: column.style}, button);
    }

    /** @param {Row[]} rows */
    setRows(rows) {
        const column = this.sortedBy;
        const sign = this.ascends ? 1 : -1;

        this.rows = rows;
        if (column) {
            const keyed = rows.map(row => ({key: column.value(row), row}));

            keyed.sort((a, b) => a.key < b.key ? -sign : a.key > b.key ? sign : 0);
            this.rows = keyed.map(item => item.row);
        }

        this.headings.forEach((heading, index) => {
            if (this.columns[index] === column)
                heading.setAttribute('aria-sort', this.ascends ? 'ascending' : 'descending');
            else
                heading.removeAttribute('aria-sort');
        });
        this.filter();
    }

    /**
     * For rows that are newer counts of the same things: the view and the focus stay.
     * @param {Row[]} rows
     */
    refresh(rows) {
        const top = this.view.scrollTop;
        const focused = this.body.querySelector('a:focus')?.getAttribute('href');

        this.setRows(rows);
        this.view.scrollTop = top;
        this.fill(top);
        for (const link of Array.from(this.body.querySelectorAll('a')))
            if (link.getAttribute('href') === focused)
                link.focus({preventScroll: true});
    }

    /** A row matches if each word is in one of its texts. */
    filter() {
        const words = this.search.value.toLowerCase().split(' ').filter(Boolean);
        const texts = this.columns.filter(column => column.style !== '');
        const hasWords = (/** @type {Row} */ row) => {
            const text = texts.map(column => column.value(row)).join(' ').toLowerCase();

            return words.every(word => text.includes(word));
        };

        this.matches = words.length === 0 ? this.rows :
            this.rows.filter(this.specialSearch?.(this.search.value) || hasWords);
        this.printNotice.textContent = this.matches.length > ROWS_PRINTED ?
            `Only the first ${ROWS_PRINTED} of ${count(this.matches.length)} rows are printed.` :
            '';
        this.status.textContent = `${count(this.matches.length)} of ${count(this.rows.length)}`;
        this.table.setAttribute('aria-rowcount', `${this.matches.length + 1}`);
        this.body.replaceChildren();
        this.view.scrollTop = 0;
        this.fill(0);
    }

    /** @param {number} index */
    rowElement(index) {
        return make('tr', {'aria-rowindex': `${index + 2}`}, ...this.columns.map(
            column => make('td', column.style, column.show(this.matches[index]))));
    }

    /**
     * Rows that stay keep their elements, and so the keyboard's focus.
     * @param {number} top
     */
    fill(top) {
        const total = this.matches.length;
        const first = isPrinting() ? 0 :
            Math.max(Math.min(Math.floor(top / ROW_HEIGHT) - ROWS_BEFORE, total - ROWS_HELD), 0);
        const end = Math.min(first + (isPrinting() ? ROWS_PRINTED : ROWS_HELD), total);
        const held = this.body.children;

        for (; held.length > 0 && this.first < first; this.first++)
            held[0].remove();
        while (held.length > 0 && this.first + held.length > end)
            held[held.length - 1].remove();
        if (held.length === 0)
            this.first = first;

        while (this.first > first)
            this.body.prepend(this.rowElement(--this.first));
        while (this.first + held.length < end)
            this.body.append(this.rowElement(this.first + held.length));

        [first, total - end].forEach((rows, side) => {
            this.spacers[side].rows[0].style.height = `${rows * ROW_HEIGHT}px`;
        });
    }
}

/** For when printing begins or ends, or hidden tables are back and have lost their scroll. */
export function refillTables() {
    document.querySelectorAll('.table').forEach(view => view.dispatchEvent(new Event('refill')));
}

/**
 * The table of a list that may have been cut to fit the page.
 * @template Row
 * @param {string} label @param {List<Row>} list @param {Column<Row>[]} columns
 * @param {TableOptions<Row>} options
 */
export function listTable(label, list, columns, options = {}) {
    const {element} = new Table(label, list.rows, columns,
                                {searches: list.rows.length > FEW_ROWS, ...options});

    if (list.rows.length < list.total)
        element.append(make('p', 'note alarm', `To keep the page small, only the main ${
            count(list.rows.length)} of ${count(list.total)} rows are here.`));
    return element;
}
