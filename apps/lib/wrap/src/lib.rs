//! Breaks text into lines, in any font and without a heap.

#![no_std]
#![forbid(unsafe_code)]

/// The lines of `text` that fit in `width`, each with all the text from its start on.
///
/// A line ends at a newline or a space, and within a word only if that is wider than a line.
///
/// ```
/// let lines = |text, width| Vec::from_iter(wrap::lines(text, width, |_| 2).map(|(line, _)| line));
/// assert_eq!(lines("to be  or not\n\nto be", 10), ["to be", "or", "not", "", "to be"]);
/// assert_eq!(lines("Größenwahn", 9), ["Größ", "enwa", "hn"]);
/// assert_eq!(lines("no", 1), ["n", "o"]);
/// ```
pub fn lines(
    mut text: &str,
    width: usize,
    mut width_of: impl FnMut(char) -> usize,
) -> impl Iterator<Item = (&str, &str)> {
    core::iter::from_fn(move || {
        let paragraph = text.lines().next()?;
        let fits = fitting(paragraph, width, &mut width_of).max(paragraph.ceil_char_boundary(1));
        let end = match paragraph[fits..].chars().next() {
            None | Some(' ') => fits,
            Some(_) => paragraph[..fits].rfind(' ').unwrap_or(fits),
        };
        let rest = text[end..].trim_start_matches([' ', '\r']);
        let from_here = core::mem::replace(&mut text, rest.strip_prefix('\n').unwrap_or(rest));
        Some((paragraph[..end].trim_end(), from_here))
    })
}

/// How many bytes at the front of `text` fit in `width`.
pub fn fitting(text: &str, width: usize, mut width_of: impl FnMut(char) -> usize) -> usize {
    let mut used = 0;
    let overflows = |letter| {
        used += width_of(letter);
        used > width
    };
    text.find(overflows).unwrap_or(text.len())
}
