-- What pandoc's Typst writer does not know: the calls of book.typ, the book's links, and \tag.

local page, printed

local function typst(blocks)
  local text = pandoc.write(pandoc.Pandoc(blocks), "typst", { wrap_text = "none" })
  return (text:gsub("%s+$", ""))
end

local function content(inlines)
  return "[" .. typst({ pandoc.Plain(inlines) }) .. "]"
end

local function raw(text, ...)
  return pandoc.RawInline("typst", text:format(...))
end

local function raw_block(text, ...)
  return pandoc.RawBlock("typst", text:format(...))
end

-- Formulas

-- Pandoc reads \tfrac and \dfrac as \frac. Typst's inline() and display() keep their sizes.
local function sized_fractions(tex)
  local P, S, V, C = lpeg.P, lpeg.S, lpeg.V, lpeg.C
  local group = P({ "{" * (1 - S("{}") + V(1)) ^ 0 * "}" })
  local argument = P(" ") ^ 0 * C(group + "\\" * lpeg.R("az", "AZ") ^ 1 + 1)
  local fraction = "\\" * C(S("td")) * "frac" * argument * argument / function(size, above, below)
    return ("\\operatorname{%s}\\left(\\frac{%s}{%s}\\right)"):format(
      size == "t" and "inline" or "display", sized_fractions(above), sized_fractions(below))
  end
  return lpeg.Cs((fraction + 1) ^ 0):match(tex)
end

-- Pandoc stretches \bigl( like a picture. Brackets that close in their own line can grow instead.
local function growing_brackets(line)
  local grown, opened = line:gsub("\\[Bb]igg?l", "\\left")
  local grown, closed = grown:gsub("\\[Bb]igg?r", "\\right")
  return ((opened == closed and grown or line):gsub("\\[Bb]igg?[lr]?%f[%A]", ""))
end

local CONTINUES =
  pandoc.List({ "+", "-", "=", "<", ">", "\\le", "\\ge", "\\approx", "\\times", "\\cdot" })

-- The pages break their formulas for a phone. Return one statement as one line, and otherwise nil.
local function in_one_line(tex)
  local rows = tex:match("^%s*\\begin{aligned}(.*)\\end{aligned}%s*$")
  if not rows or rows:find("\\begin") then return nil end
  local line
  for row in (rows .. "\\\\"):gmatch("(.-)\\\\") do
    local text, columns = row:gsub("^%b[]", ""):gsub("&%s*\\q?quad", "&"):gsub("&", " ")
    if columns > 1 then return nil end
    if line then
      local opening = text:match("^%s*(\\%a+)") or text:match("%S")
      local closing = line:match("(\\%a+)[%s{}]*$") or line:match("(%S)[%s{}]*$")
      local continues = CONTINUES:includes(opening) or CONTINUES:includes(closing)
      if line:match("[,.]%s*$") or not continues then return nil end
    end
    line = (line or "") .. " " .. text
  end
  return line
end

local function equation(kind, tex)
  tex = sized_fractions(tex):gsub("{,}", "\\text{,}") -- Typst would space out 11{,}000.
  tex = tex:gsub("\\\\", "\0"):gsub("[^\0&]+", growing_brackets):gsub("\0", "\\\\")
  if tex:find("{cases}") then tex = tex:gsub("&", "&\\quad ") end
  return (typst({ pandoc.Plain({ pandoc.Math(kind, tex) }) })
    :gsub('"inline"%s*%(', " inline(")
    :gsub('"display"%s*%(', " display(")
    :gsub("\\| +inline", "\\|inline")
    :gsub(' upright%(","%) ', 'upright(",")')
    :gsub('upright%(" ([^"]-) ?"%)', ' upright("%1") ') -- Typst adds the spaces around words.
    :gsub('upright%("([^"]-) "%)', 'upright("%1") ')
    :gsub("^%$ +", kind == "InlineMath" and "$" or "$ ")
    :gsub("&([ quad]*)([+-])", '&%1 class("binary", %2)'))
end

local function Math(formula)
  local tex, tag = formula.text:gsub("\\tag{.-}", ""), formula.text:match("\\tag{(.-)}")
  tex = tex:gsub("^{}%s*([+-])", "%1\\:") -- The second half of a formula
  tex = tex:gsub("\\!", ""):gsub("{}%s*([+-])", "%1") -- Spacing that is meant for MathJax
  if tex == "\\square" then return raw("#qed;") end
  if formula.mathtype == "InlineMath" then
    local is_short = #tex:gsub("\\%a+", "x"):gsub(" ", "") < 12 -- Then it is never broken.
    local is_tall = tex:find("\\dfrac") or tex:find("\\sqrt{[^}]*\\[bh]a[rt]")
    local form = is_tall and "#tall(%s);" or is_short and "#box(%s);" or "%s"
    return raw(form, equation("InlineMath", tex))
  end
  local line = in_one_line(tex)
  return raw("#formula(%s, %s, in-one-line: %s);", tag and ("%q"):format(tag) or "none",
    equation("DisplayMath", tex), line and equation("DisplayMath", line) or "none")
end

-- Links

local function Link(link)
  local text = content(link.content):gsub(" ([AD]?%.?%d)", "~%1") -- A number stays with its name.
  if link.target:match("^%a+:") then return raw("#link(%q)%s;", link.target, text) end
  local path, rest = link.target:match("^([^#?]*)(.*)")
  local target = page
  if path ~= "" then
    target = page:gsub("[^/]*$", "", 1) .. path:gsub("%.%a+$", "")
    while target:find("[^/]+/%.%./") do target = target:gsub("[^/]+/%.%./", "", 1) end
  end
  if path ~= "" and not printed:find(target .. " ", 1, true) then
    return raw("#online(%q, %q)%s;", target, rest, text)
  end
  -- "Theorem 2.1" can be found by its number. Anything else needs its page.
  local is_numbered = pandoc.utils.stringify(link.content):find("%d") ~= nil
  return raw("#xref(%q, %q, with-page: %s)%s;", target, rest:sub(2), not is_numbered, text)
end

local function RawInline(element)
  if element.text:match("^<br") then return pandoc.LineBreak() end
end

-- Blocks

local function Header(heading)
  local label = heading.level == 1 and page or page .. "#" .. heading.identifier
  local title = content(heading.content)
  if heading.level == 1 then
    title = title:gsub("^%[Appendix: (%a)", function(first) return "[" .. first:upper() end)
    if page == "book/welcome" then title = "[Preface]" end
  end
  return raw_block("#heading(level: %d)%s#label(%q)", heading.level, title, label)
end

local function Table(whole)
  local simple = pandoc.utils.to_simple_table(whole)
  local function row(cells)
    return "(" .. table.concat(pandoc.List(cells):map(function(cell)
      return "[" .. typst(cell) .. "],"
    end)) .. "),\n"
  end
  local sides = pandoc.List(simple.aligns):map(function(side, column)
    local has_letters = pandoc.List(simple.rows):find_if(function(cells)
      return typst(cells[column]):find("[A-Za-z]")
    end)
    return (side == "AlignRight" or not has_letters) and "right," or "left,"
  end)
  local rows = table.concat(pandoc.List(simple.rows):map(row))
  return raw_block("#fitted((%s), %s%s)", table.concat(sides), row(simple.headers), rows)
end

local function is_displayed(inline)
  return inline and inline.tag == "Math" and inline.mathtype == "DisplayMath"
end

-- A displayed formula starts a line of the paragraph before it. See `formula` in elements.typ.
local function attach_formulas(blocks)
  for index = #blocks, 1, -1 do
    local inlines, before = blocks[index].content, blocks[index - 1]
    if blocks[index].tag == "Para" or blocks[index].tag == "Plain" then
      if is_displayed(inlines[1]) and before and before.tag == "Para" then
        before.content:extend(inlines)
        blocks:remove(index)
      else
        for place = #inlines, 2, -1 do
          if is_displayed(inlines[place]) then inlines:insert(place, raw("#linebreak();")) end
        end
      end
    end
  end
  return blocks
end

-- Where the text goes on to speak of "the second line", a comment stops `in_one_line`.
local function keep_lines(blocks)
  for index, block in ipairs(blocks) do
    local last = block.tag == "Para" and block.content[#block.content]
    local words = blocks[index + 1] and pandoc.utils.stringify(blocks[index + 1]) or ""
    if is_displayed(last) and words:match("^[^.]* lines?%f[%A]") then
      last.text = "% as it is\n" .. last.text
    end
  end
  return blocks
end

-- Keep a paragraph on one page. Typst indents only after a plain paragraph, so `h` does it here.
local function keep_whole(blocks, index, sticky)
  local paragraph, after = blocks[index], blocks[index + 1] or {}
  if blocks[index - 1].tag == "Para" then paragraph.content:insert(1, raw("#h(indent);")) end
  if after.tag == "Para" then after.content:insert(1, raw("#h(indent);")) end
  blocks[index] = raw_block("#unbroken(sticky: %s)[%s]", sticky, typst({ paragraph }))
end

-- What must share a page: code and its output, a section's opening line and what it introduces,
-- a footnote and its mark, and a chapter's last lines and the paragraph before them.
local function keep_together(blocks)
  for index, block in ipairs(blocks) do
    local before, after = blocks[index - 1], blocks[index + 1] or {}
    if block.tag == "CodeBlock" then
      local has_output = after.tag == "CodeBlock" and after.classes[1] == "output"
      blocks[index] = raw_block("#listing(%s, has-output: %s)", typst({ block }), has_output)
    elseif block.tag == "Para" and before then
      local is_short = #pandoc.utils.stringify(block) < 110
      local introduces = before.tag == "Header" and after.tag ~= "Para" and is_short
      local is_last_but_one = (blocks[index + 2] or {}).text == "// The answers"
      local has_note = block.content:find_if(function(inline)
        return inline.tag == "RawInline" and inline.text:find("^#online")
      end)
      if introduces or is_last_but_one or has_note then
        -- Sticky blocks and footnotes do not move to the next page together.
        keep_whole(blocks, index, not has_note)
      end
      if has_note and before.tag == "Header" and before.level > 1 then
        blocks[index - 1] = raw_block("#unbroken(above: 2em)[%s", Header(before).text)
        blocks[index] = raw_block("%s]", blocks[index].text)
      end
    end
  end
  return blocks
end

local function Div(div)
  if div.classes[1] ~= "call" then return nil end
  local text = div.content:remove(1).text
  for _, body in ipairs(div.content) do text = text .. "[" .. typst(body.content) .. "]" end
  return raw_block("%s", text)
end

function Pandoc(document)
  page, printed = document.meta.page, document.meta.printed
  return document
    :walk({ Blocks = keep_lines })
    :walk({ Blocks = attach_formulas })
    :walk({ Math = Math, RawInline = RawInline })
    :walk({ Link = Link })
    :walk({ Blocks = keep_together })
    :walk({ Header = Header, Table = Table, Div = Div })
end
