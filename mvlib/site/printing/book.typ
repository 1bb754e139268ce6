// The book as a whole: its pages, headings, front matter and back matter.

#import "elements.typ": *

#let label-of(it) = if it.numbering != none {
  numbering(it.numbering, ..counter(heading).at(it.location()))
}

// Pages between an <end> and the next title are blank, and the title's own page has no head.
#let fresh-page(to: "odd") = [#metadata(none)<end>#pagebreak(weak: true, to: to)]

#let running-head = context {
  let now = here().page()
  let titles = query(heading.where(level: 1))
  let (past, ends) = (titles.filter(it => it.location().page() <= now), query(<end>))
  if past == () or past.last().location().page() == now { return }
  if ends.any(it => (
    past.last().location().page() <= it.location().page() and it.location().page() < now
  )) { return }
  let current = past.last()
  let sections = query(heading.where(level: 2).after(current.location())).filter(it => (
    it.location().page() <= now
  ))
  if calc.odd(now) and sections != () { current = sections.last() }
  let (title, number) = (
    [#label-of(current)#h(0.8em, weak: true)#emph(current.body)],
    counter(page).display(),
  )
  set text(9pt)
  block(width: 100%, stroke: (bottom: 0.4pt), inset: (bottom: 5pt), {
    if calc.odd(now) [#title#h(1fr)#number] else [#number#h(1fr)#title]
  })
}

#let page-footer = context {
  let titles = query(heading.where(level: 1)).filter(it => it.location().page() == here().page())
  if titles.any(it => it.supplement != [Part]) { align(center, text(9pt, counter(page).display())) }
}

#let title-pages = {
  set par(justify: false, first-line-indent: 0pt)
  v(4cm)
  block(width: 11cm, text(36pt, accent, strong(facts.title)))
  block(spacing: 0.8cm, line(length: 100%, stroke: 1pt + accent))
  text(15pt)[From Markov's inequality to PAC-Bayesian certificates]
  v(2.2cm)
  // The book's one idea: a line and two parabolas above a step.
  let (across, up) = (15cm, 3.8cm)
  let graph(height, stop, paint) = place(curve(
    stroke: 1.6pt + paint,
    ..range(101).map(step => {
      let z = stop * step / 100
      (if step == 0 { curve.move } else { curve.line })((z * across, (2 - height(z)) * up))
    }),
  ))
  block(height: 2 * up, {
    place(dx: across / 2, dy: up, rect(width: across / 2, height: up, fill: accent.lighten(88%)))
    place(curve(stroke: 1.6pt, curve.move((0cm, 2 * up)), ..((0.5, 2), (0.5, 1), (1, 1)).map((
      (x, y),
    ) => curve.line((x * across, y * up)))))
    graph(z => 2 * z, 1, rgb("#E69F00"))
    graph(z => 4 * z * z, calc.sqrt(0.5), rgb("#0072B2"))
    graph(z => calc.pow((z - 0.15) / 0.35, 2), 0.15 + 0.35 * calc.sqrt(2), rgb("#009E73"))
  })
  v(1fr)
  text(15pt, facts.author)
  v(1.5cm)
  pagebreak()
  v(1fr)
  set text(9pt)
  set par(spacing: 1.2em)
  [
    © #facts.year #facts.author. #facts.licence

    Every figure, table and output was computed by the book's notebooks, with mvlib #facts.version.
    The book's website#if facts.site != "" [, #link(facts.site),] has the notebooks, the code that
    draws the figures, further studies and the reference of the library. Where a figure there has a
    slider, three of its positions are printed here.
  ]
}

#let book(body) = {
  set document(title: facts.title, author: facts.author)
  set page(
    "a4",
    margin: (inside: 3.2cm, outside: 2.8cm, top: 3cm, bottom: 2.8cm),
    numbering: "i",
    header: running-head,
    footer: page-footer,
  )
  set text(
    10.5pt,
    font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"),
    lang: "en",
    region: "gb",
  )
  set par(justify: true, leading: 0.62em, spacing: 0.62em, first-line-indent: indent)
  set block(spacing: 1.15em)
  set math.cases(gap: 0.5em)
  set math.mat(column-gap: 1em)
  set list(indent: 0.6em)
  set enum(indent: 0.6em)
  show list: set block(spacing: 0.9em)
  show enum: set block(spacing: 0.9em)
  show terms.item: it => block(breakable: false, spacing: 0.9em, par(
    hanging-indent: 1.4em,
    text(9.5pt)[#strong(it.term)#h(0.8em)#it.description],
  ))
  show link: set text(accent, hyphenate: false)
  show regex("\b\w-\w+"): box // No line ends in the "C-" of "C-bound".
  show raw.where(block: false): it => {
    show regex("[a-z]\."): it => it + box() // A line may end inside a dotted name.
    it
  }
  show footnote.entry: set par(justify: false)

  show heading: set text(accent, hyphenate: false)
  show heading: set par(justify: false)
  show heading.where(level: 2): set text(13.5pt)
  show heading.where(level: 2): it => block[#label-of(it)#h(0.8em, weak: true)#it.body]
  show heading.where(level: 2): set block(above: 1.7em, below: 0.9em)
  show heading.where(level: 3): set block(above: 1.5em, below: 0.8em)
  show heading.where(level: 3): set heading(numbering: none)
  show heading.where(level: 4): set heading(numbering: none)
  show heading.where(level: 1): it => block(width: 100%, inset: (top: 2.2cm, bottom: 1cm), {
    if it.numbering != none {
      block(below: 0.7cm, text(14pt, faint, weight: "regular")[#it.supplement #label-of(it)])
    }
    show regex("\w+-\w+"): box
    text(23pt, it.body)
    block(above: 0.6cm, line(length: 100%, stroke: 0.8pt + accent))
  })
  show outline.entry: it => {
    let entry(width, rest) = link(it.element.location(), text(black, it.indented(
      if it.prefix() != none { box(width: width, it.prefix()) },
      rest,
      gap: 0pt,
    )))
    if it.level > 1 { return block(spacing: 0.62em, entry(3em, it.inner())) }
    if it.element.supplement == [Appendix] and label-of(it.element) == "A" {
      block(above: 2em, sticky: true, text(12pt, accent, strong[Appendices]))
    }
    let is-part = it.element.supplement == [Part]
    block(
      above: if is-part { 2em } else { 1.2em },
      sticky: true,
      strong(if is-part { link(it.element.location(), text(12pt, accent, it.body())) } else {
        entry(1.9em)[#it.body()#h(1fr)#it.page()]
      }),
    )
  }
  set outline.entry(fill: repeat(gap: 0.45em)[.])

  title-pages
  fresh-page()
  outline(depth: 2, indent: 1.9em)
  fresh-page()
  body
  context [#metadata(misplaced())<misplaced>]
}

#let main-matter(body) = {
  set page(numbering: "1")
  counter(page).update(1)
  body
}

#let part(number, title) = {
  let name = numbering("I", number)
  show heading: align(center, pad(top: 7cm)[#text(16pt, faint, weight: "regular")[Part #name]#v(
      0.4cm,
    )#text(26pt, title)])
  heading(supplement: [Part])[Part #name#h(0.5em) #title]
  fresh-page()
}

// `number` is a chapter's number, an appendix's letter, or empty.
#let chapter(number, body) = {
  let is-appendix = number.match(regex("[A-Z]")) != none
  set heading(numbering: if is-appendix { "A.1" } else { "1.1" }) if number != ""
  set heading(supplement: if is-appendix [Appendix] else [Chapter])
  show heading.where(level: 2): set heading(outlined: number != "", bookmarked: true)
  if number != "" {
    counter(heading).update(if is-appendix { number.to-unicode() - "A".to-unicode() } else {
      int(number) - 1
    })
  }
  counter(footnote).update(0)
  anchor("chapter-" + number)
  body
  fresh-page()
}

#let answers-to(page, number) = context {
  let title = query(label(page)).first()
  heading(level: 2, if number == "" { title.body } else [#title.supplement #number. #title.body])
}

#let solutions(body) = chapter("")[= Solutions and answers
  #body]

#let references(body) = chapter("", {
  [#heading[Bibliography]#label("book/bibliography")]
  set text(9.5pt)
  set par(first-line-indent: 0pt, hanging-indent: 1.4em, spacing: 0.9em)
  body
})

// "Bennett's inequality, assumption of" stands under "Bennett's inequality".
#let index() = {
  [#heading[Index]#label("book/index")]
  set text(9.5pt)
  set par(
    justify: false,
    first-line-indent: 0pt,
    hanging-indent: 2em,
    spacing: 0.55em,
    leading: 0.55em,
  )
  context columns(2, {
    let marks = query(<indexed>)
    let terms = marks.map(it => it.value).dedup().sorted(key: lower)
    let pages(term) = {
      let places = marks.filter(it => it.value == term).map(it => it.location())
      for place in places.dedup(key: it => it.page()) [, #link(place, page-of(place))]
    }
    let initial = none
    for head in terms.map(term => term.split(", ").first()).dedup().sorted(key: lower) {
      if upper(head.first()) != initial {
        initial = upper(head.first())
        block(sticky: true, above: 1.3em, below: 0.7em, text(accent, strong(initial)))
      }
      par(head + pages(head))
      for term in terms.filter(term => term.starts-with(head + ", ")) {
        par(h(1em) + term.trim(head + ", ", at: start) + pages(term))
      }
    }
  })
}
