// A table that sorts and searches, and has elements only for the rows that are near the view.
import {make} from './dom.js';
import {count} from './format.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value what it sorts by; text is also searched
 * @property {(row: Row) => Node | string} show
 * @property {string} style its cells' class
 */

const ROW_HEIGHT = 30; // as --row
const ROWS_HELD = 80;
const ROWS_BEFORE = 30;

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

/** @template Row */
export class Table {
    /**
     * @param {string} label
     * @param {Row[]} rows
     * @param {Column<Row>[]} columns
     * @param {{sort?: string, ascends?: boolean, searches?: boolean}} options `sort` is a title
     */
    constructor(label, rows, columns, options = {}) {
        this.columns = columns;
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
        this.search = make('input', {type: 'search', placeholder: 'Search',
                                     'aria-label': `Search ${label}`});
        this.status = make('span', {class: 'note', role: 'status'});
        this.element = make('div', '',
                            options.searches && make('div', 'controls', this.search, this.status),
                            this.view);

        this.view.addEventListener('scroll', () => this.fill(this.view.scrollTop));
        this.search.addEventListener('input', () => this.filter());
        this.setRows(rows);
    }

    /** @param {Column<Row>} column */
    heading(column) {
        const button = make('button', {type: 'button'}, column.title);

        button.addEventListener('click', () => {
            this.ascends = column === this.sortedBy ? !this.ascends : column.style !== '';
            this.sortedBy = column;
            this.setRows(this.rows);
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

    /** @param {string} words */
    find(words) {
        this.search.value = words;
        this.filter();
    }

    /** A row matches if each word is in one of its texts. */
    filter() {
        const words = this.search.value.toLowerCase().split(' ').filter(Boolean);
        const texts = this.columns.filter(column => column.style !== '');

        this.matches = words.length === 0 ? this.rows : this.rows.filter(row => {
            const text = texts.map(column => column.value(row)).join(' ').toLowerCase();

            return words.every(word => text.includes(word));
        });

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
        const first = Math.max(Math.min(Math.floor(top / ROW_HEIGHT) - ROWS_BEFORE,
                                        total - ROWS_HELD), 0);
        const end = Math.min(first + ROWS_HELD, total);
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

/**
 * The table of a list that may have been cut to fit the page.
 * @template Row
 * @param {string} label @param {List<Row>} list @param {Column<Row>[]} columns
 * @param {{sort?: string, ascends?: boolean, searches?: boolean}} options
 */
export function listTable(label, list, columns, options = {}) {
    const {element} = new Table(label, list.rows, columns,
                                {searches: list.rows.length > 15, ...options});

    if (list.rows.length < list.total)
        element.append(make('p', 'note alarm', `To keep the page small, only the main ${
            count(list.rows.length)} of ${count(list.total)} rows are here.`));
    return element;
}
