// What stands on a page: boxes, formulas, code, figures, and the links between them.

#import "tables.typ": fitted, text-width

#let facts = json("facts.json")
#let accent = rgb("#1B4472")
#let faint = luma(85)
#let page-of(place) = numbering(place.page-numbering(), ..counter(page).at(place))

// Links

#let anchor(name) = [#metadata(none)#label(name)]
#let indexed(term) = [#metadata(term)<indexed>]

// A build of a few pages lacks some targets, so a link may be left as text.
#let xref(page, name, with-page: false, body) = context {
  let names = if name == "" { (page,) } else { (page + "#" + name, name) }
  let found = names.map(name => query(label(name))).flatten()
  if found == () { return body }
  let place = found.first().location()
  link(place, body + if with-page [ (p.~#page-of(place))])
}

// While the site has no address, its pages go by their titles.
#let online(page, fragment, body) = {
  let address = facts.site + page + ".html" + fragment
  let place = if facts.site == "" [“#facts.titles.at(page)”] else { link(address, raw(address)) }
  [#body#footnote[On the book's website, at #place.]]
}

#let page-reference(name, body) = block(width: 100%, above: 0.7em, below: 1.3em, align(right, {
  set text(9pt, style: "italic")
  anchor("to " + name)
  context {
    let place = locate(label(name))
    link(place)[#body on #if place.page() == here().page() [the same page] else [page~#page-of(place)]]
  }
}))

#let answer(key, title) = block(sticky: true, width: 100%, above: 1.5em, below: 0.75em, {
  anchor(key)
  text(accent, strong(title))
  h(1fr)
  let back = label("to " + key)
  context text(9pt, style: "italic", link(back)[page~#page-of(locate(back))])
})

// Boxes

#let tinted(colour) = (fill: colour.lighten(94%), stroke: (left: 1.6pt + colour), inset: 9pt)
#let ruled(colour) = (stroke: (left: 1.6pt + colour), inset: (left: 9pt, y: 3pt))
#let box-styles = (
  "statement": tinted(accent),
  "statement cited": tinted(accent)
    + (stroke: (left: (paint: accent, thickness: 1.6pt, dash: "dashed"))),
  "aims": (stroke: (y: 0.6pt + accent), inset: (y: 10pt)),
  "running": ruled(rgb("#2E7D62")),
  "warning": tinted(rgb("#A8480F")),
  "proof": (:),
  "exercise": (sticky: true, below: 0.7em),
  "question": (below: 1.3em),
)

// A short box is kept whole, and an exercise stays with the line that leads to its solution.
#let boxed(kind, title, body) = context {
  let opening = if title == [] { none } else if kind == "proof" { emph[#title. ] } else {
    text(accent, strong[#title#if not repr(title).ends-with("?]") [.] ])
  }
  let whole = block.with(width: 100%, ..box-styles.at(kind, default: ruled(luma(170))), opening + body)
  let most = if kind.starts-with("statement") { 8.5cm } else if kind == "aims" { 7cm } else { 5cm }
  whole(breakable: kind == "proof" or measure(whole(), width: text-width).height > most)
}

#let indent = 1.4em
#let unbroken = block.with(width: 100%, breakable: false, spacing: 0.62em)
#let lettered(..items) = enum(numbering: "A.", spacing: 0.7em, ..items)
#let tall = text.with(top-edge: "bounds", bottom-edge: "bounds") // Its neighbours make room for it.
#let qed = [#box()#h(1fr)#sym.wj$square$]

// A formula is centred, with its number beside it. One that is too wide for that is set smaller.
#let numbered(tag, body, in-one-line) = layout(room => {
  let body = if in-one-line != none and measure(in-one-line).width < 0.8 * room.width {
    in-one-line
  } else { body }
  let number = if tag == "qed" { $square$ } else if tag != none {
    anchor("equation-" + lower(tag).replace(".", "-")) + [(#tag)]
  }
  let beside = if tag == none { 0pt } else { measure(number).width + 8pt }
  let size = calc.min(1, (room.width - 2 * beside) / measure(body).width) * 1em
  grid(columns: (beside, 1fr, beside), align: horizon + right, none, text(size, body), number)
})

// A formula is the last line of the paragraph that leads to it, so that it never opens a page.
#let formula(tag, body, in-one-line: none) = {
  box(width: 100%, inset: (top: 0.38em), numbered(tag, body, in-one-line))
  block(above: 0pt, below: 1em)
}

// The runs of lines between which a page may end: at a blank line, well inside a long listing.
#let code-chunks(lines) = {
  let found = ((),)
  for line in lines {
    let is-blank = line.text.trim() == ""
    let has-room = found.last().len() >= 3 and line.count - line.number >= 3
    if is-blank and has-room and line.count > 9 {
      found.push(())
    } else if not is-blank or found.last() != () { found.last().push(line) }
  }
  found
}

// Code is set small enough for its longest line, down to 6.5 pt. A longer line then wraps.
#let listing(code, has-output: false) = {
  set par(justify: false, leading: 0.6em)
  show raw: code => {
    let longest = calc.max(1, ..code.lines.map(line => line.text.clusters().len()))
    let parts = code-chunks(code.lines)
    show regex("\S{60,}"): it => it.text.clusters().map(box).join()
    for (count, lines) in parts.enumerate(start: 1) {
      block(
        width: 100%,
        above: if count > 1 { 0pt } else if code.lang == "output" { 7pt } else { 11pt },
        below: if count < parts.len() or has-output { 0pt } else { 11pt },
        breakable: lines.len() > 16,
        sticky: has-output and count == parts.len(),
        ..if code.lang == "output" {
          (inset: (x: 7pt, y: 3pt), stroke: (left: 0.6pt + luma(170)))
        } else { (inset: (x: 7pt, y: 8.4pt), outset: (y: 0.3pt), fill: luma(246)) },
        layout(room => text(
          calc.clamp(room.width.pt() / (0.604 * longest), 6.5, 8.2) * 1pt,
          lines.join(linebreak()),
        )),
      )
    }
  }
  code
}

// Figures and tables

#let caption-text(name, caption) = {
  set text(9pt)
  set par(first-line-indent: 0pt)
  align(center, block(inset: (x: 0.8cm), align(left)[#text(accent, strong[#name.]) #caption]))
}

#let unbreakable(reading) = (
  reading.replace(" -", " −").replace(regex(" [=≈] "), it => it.text.replace(" ", "\u{A0}"))
)

// Pictures are reduced alike, so that all have type of one size. A slider's frames are stacked.
#let captioned-figure(number, alt, ..rest) = context {
  let (..frames, caption) = rest.pos()
  let frames = frames.chunks(2)
  let natural = measure(image(frames.first().first()))
  let (factor, room) = if frames.len() == 1 { (0.68, 14.5cm) } else { (0.58, 10.6cm) }
  let factor = calc.min(factor, room / natural.width, 21cm / (frames.len() * natural.height))
  let picture(file) = image(file, alt: alt, width: factor * natural.width)
  let whole = block(width: 100%, breakable: false, spacing: 1.5em, {
    anchor("figure " + number)
    block(width: 100%, below: 0.9em, if frames.len() == 1 {
      align(center, picture(frames.first().first()))
    } else {
      set par(justify: false)
      let rows = for (index, (file, reading)) in frames.enumerate(start: 1) {
        let name = strong(numbering("(a)", index))
        (picture(file), text(9pt, hyphenate: false)[#name #unbreakable(reading)])
      }
      grid(columns: (1fr, 4cm), gutter: 9pt, align: (center, horizon + left), ..rows)
    })
    caption-text([Figure #number], caption)
  })
  // The prose says "the figure", with no number. So a figure stays in its place if it can, and
  // otherwise a line in its place leads to it.
  if frames.len() > 1 or number in json("floating.json") {
    page-reference("figure " + number)[Figure #number is]
    place(auto, float: true, clearance: 1.8em, whole)
  } else {
    block(spacing: 0pt)[#metadata(number)<place>]
    whole
  }
}

// Of the figures that went to the next page and left a hole or a heading, each chapter's first.
#let misplaced() = {
  let title(mark, level) = query(level.before(mark.location())).last().location()
  query(<place>)
    .filter(mark => {
      let (at, above) = (mark.location().position(), title(mark, selector(heading)).position())
      let is-first = above.page == at.page and at.y - above.y < 1cm
      locate(label("figure " + mark.value)).page() > at.page and (at.y < 24cm or is-first)
    })
    .dedup(key: mark => title(mark, heading.where(level: 1)))
    .map(mark => mark.value)
}

#let captioned(number, caption, body) = block(width: 100%, spacing: 1.5em, {
  block(width: 100%, sticky: true, breakable: false, below: 0.9em, caption-text([Table #number], caption))
  body
})
