// Tables that fit. Typst's own columns overprint, with no warning, when they are too many.

#let gap = 9pt
#let text-width = 15cm

// The pieces of some content between which a line may break.
#let words(it) = {
  if it.has("children") { it.children.map(words).flatten() } else if it.func() == text {
    it.text.split(" ").map(text)
  } else if it.func() in (strong, emph) { words(it.body).map(it.func()) } else if it.func() == raw {
    it.text.split(" ").map(raw)
  } else if it.func() == metadata or it.func() == linebreak { () } else { (it,) }
}

// The least and the most that a column can use. A short entry, such as "0.12 (0.01)", stays whole.
#let extent(head, cells, size) = {
  let width(it) = measure(text(size, it)).width
  let least(it) = calc.max(0pt, ..words(it).map(width))
  let (widest, title) = (calc.max(0pt, ..cells.map(width)), strong(head))
  (
    least: calc.max(calc.min(widest, 8 * size), ..(title, ..cells).map(least)) + gap + 1pt,
    most: calc.max(width(title), widest) + gap + 1pt,
  )
}

// Give each column what it needs, and share the rest among those that can use more.
#let column-widths(extents, room) = {
  let (least, most) = (extents.map(it => it.least).sum(), extents.map(it => it.most).sum())
  if most <= room { return extents.map(it => it.most) }
  let wish(it) = calc.sqrt(calc.max(0, (it.most - it.least).pt()))
  extents.map(it => it.least + (room - least) * wish(it) / extents.map(wish).sum())
}

// In a table of two columns, a row with no name heads the rows below it, and stays with them.
#let cells(row) = {
  if row.len() == 2 and row.first() == [] {
    table.header(level: 2, repeat: false, table.cell(colspan: 2, inset: (top: 9pt), row.last()))
  } else { row.map(table.cell.with(breakable: false)) }
}

// A wide table is set in smaller type, down to 6 pt.
#let tabulated(sides, head, rows, is-prose) = layout(page => {
  set par(justify: false, first-line-indent: 0pt, leading: 0.58em)
  set text(hyphenate: false)
  let measured(size) = array.zip(head, ..rows).map(((title, ..cells)) => extent(title, cells, size))
  let size = (9pt, 8pt, 7pt, 6pt).find(size => measured(size).map(it => it.least).sum() <= page.width)
  if size == none { panic("a table is wider than the page: " + repr(head)) }
  let extents = measured(size)
  let wraps = is-prose and extents.map(it => it.most).sum() > page.width
  align(center, text(size, table(
    columns: column-widths(extents, page.width),
    align: (x, y) => sides.at(x) + if y == 0 { bottom } else { top },
    inset: (_, y) => (
      x: gap / 2,
      top: if wraps or y < 2 { 4.5pt } else { 3.4pt },
      bottom: if wraps or y in (0, rows.len()) { 4.5pt } else { 3.4pt },
    ),
    stroke: (_, y) => if wraps and y > 1 { (top: 0.3pt + luma(200)) },
    table.header(table.hline(stroke: 0.8pt), ..head.map(strong), table.hline(stroke: 0.4pt)),
    ..rows.map(cells).flatten(),
    table.hline(stroke: 0.8pt),
  )))
})

// A short table is kept whole. Inside `layout`, that would leave its footnotes a page behind.
#let fitted(sides, head, ..rows) = context {
  let is-prose = right not in sides.slice(1)
  let whole = tabulated(sides, head, rows.pos(), is-prose)
  let is-long = measure(whole, width: text-width).height > if is-prose { 5cm } else { 11cm }
  block(width: 100%, breakable: is-long, whole)
}
