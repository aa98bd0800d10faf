//! C's `printf` formats.

/// Widths and precisions are clamped to this, so that a format cannot exhaust host memory.
const WIDEST: usize = 4096;

pub(super) trait Arguments {
    type Error;

    /// Returns the next argument, whose `size` is 4 or 8 bytes.
    fn next(&mut self, size: u64) -> Result<u64, Self::Error>;
    fn string(&mut self, address: u64, longest: Option<usize>) -> Result<String, Self::Error>;
}

/// `%[flags][width][.precision][length]conversion`
struct Directive<'f> {
    flags: String,
    width: usize,
    precision: Option<usize>,
    length: &'f str,
    conversion: char,
}

/// Returns the formatted text and the number of arguments formatted, which is the return value of
/// CUDA's `printf`.
pub(super) fn format<A: Arguments>(
    mut rest: &str,
    arguments: &mut A,
) -> Result<(String, u64), A::Error> {
    let (mut text, mut count) = (String::new(), 0);
    while let Some((plain, after)) = rest.split_once('%') {
        text.push_str(plain);
        rest = after;
        let directive = Directive::parse(&mut rest, arguments)?;
        match directive.convert(arguments)? {
            Some((prefix, body)) => {
                text.push_str(&directive.pad(&prefix, &body));
                count += 1;
            }
            None if directive.conversion == '%' => text.push('%'),
            None => text.extend(["%", &after[..after.len() - rest.len()]]),
        }
    }
    Ok((text + rest, count))
}

fn take<'f>(rest: &mut &'f str, set: &str) -> &'f str {
    let (taken, after) = rest.split_at(rest.find(|c| !set.contains(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

impl<'f> Directive<'f> {
    fn parse<A: Arguments>(rest: &mut &'f str, arguments: &mut A) -> Result<Self, A::Error> {
        let mut number = |rest: &mut &str| match take(rest, "*") {
            "" => Ok(take(rest, "0123456789").parse().unwrap_or(0)),
            _ => arguments.next(4).map(|bits| bits as i32),
        };
        let mut flags = take(rest, "-+ #0").to_owned();
        let width = number(rest)?;
        flags.extend((width < 0).then_some('-'));
        let precision =
            if take(rest, ".").is_empty() { None } else { usize::try_from(number(rest)?).ok() };
        let length = take(rest, "hlzjt");
        let mut chars = rest.chars();
        let conversion = chars.next().unwrap_or('\0');
        *rest = chars.as_str();
        let (width, precision) = (
            (width.unsigned_abs() as usize).min(WIDEST),
            precision.map(|precision| precision.min(WIDEST)),
        );
        Ok(Self { flags, width, precision, length, conversion })
    }

    /// Formats one argument as a prefix and a body, between which any zero padding goes.
    fn convert<A: Arguments>(
        &self,
        arguments: &mut A,
    ) -> Result<Option<(String, String)>, A::Error> {
        let (prefix, body) = match self.conversion.to_ascii_lowercase() {
            'd' | 'i' | 'u' | 'o' | 'x' => {
                self.integer(arguments.next(if self.length.starts_with(['l', 'z', 'j', 't']) {
                    8
                } else {
                    4
                })?)
            }
            'e' | 'f' | 'g' | 'a' => self.float(f64::from_bits(arguments.next(8)?)),
            'c' => (String::new(), char::from(arguments.next(4)? as u8).to_string()),
            'p' => match arguments.next(8)? {
                0 => (String::new(), "(nil)".to_owned()),
                address => (String::new(), format!("{address:#x}")),
            },
            's' => match arguments.next(8)? {
                0 => (String::new(), "(null)".to_owned()),
                address => (String::new(), arguments.string(address, self.precision)?),
            },
            _ => return Ok(None),
        };
        Ok(Some(if self.conversion.is_ascii_uppercase() {
            (prefix.to_uppercase(), body.to_uppercase())
        } else {
            (prefix, body)
        }))
    }

    fn sign(&self, negative: bool) -> String {
        let sign = if negative {
            Some('-')
        } else {
            ['+', ' '].into_iter().find(|&flag| self.flags.contains(flag))
        };
        sign.into_iter().collect()
    }

    fn integer(&self, bits: u64) -> (String, String) {
        let unused = match self.length {
            "hh" => 56,
            "h" => 48,
            "" => 32,
            _ => 0,
        };
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let is_alternate = self.flags.contains('#');
        let (prefix, digits) = match self.conversion {
            'd' | 'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            'u' => (String::new(), unsigned.to_string()),
            'o' => (String::new(), format!("{unsigned:o}")),
            _ => (
                if is_alternate && unsigned != 0 { "0x" } else { "" }.to_owned(),
                format!("{unsigned:x}"),
            ),
        };
        let digits = digits.trim_start_matches('0');
        let octal_zero = if is_alternate && self.conversion == 'o' { digits.len() + 1 } else { 0 };
        (prefix, format!("{digits:0>0$}", self.precision.unwrap_or(1).max(octal_zero)))
    }

    fn float(&self, value: f64) -> (String, String) {
        let (sign, value) = (self.sign(value.is_sign_negative()), value.abs());
        let precision = self.precision.unwrap_or(6);
        let scientific = |digits: usize| {
            let text = format!("{value:.digits$e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
            (mantissa.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let (mut mantissa, exponent) = match self.conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => {
                return (sign, if value.is_nan() { "nan" } else { "inf" }.to_owned());
            }
            'a' => return (sign + "0x", hexadecimal(value, self.precision)),
            'f' => (format!("{value:.precision$}"), None),
            'e' => (scientific(precision).0, Some(scientific(precision).1)),
            _ => match scientific(precision.max(1) - 1) {
                (_, exponent @ -4..) if exponent < precision.max(1) as i32 => {
                    (format!("{value:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), None)
                }
                (mantissa, exponent) => (mantissa, Some(exponent)),
            },
        };
        match (self.flags.contains('#'), mantissa.contains('.')) {
            (true, false) => mantissa.push('.'),
            (false, true) if self.conversion.eq_ignore_ascii_case(&'g') => {
                mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
            }
            _ => {}
        }
        (sign, mantissa + &exponent.map(|exponent| format!("e{exponent:+03}")).unwrap_or_default())
    }

    fn pad(&self, prefix: &str, body: &str) -> String {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let takes_zeros = match self.conversion.to_ascii_lowercase() {
            'e' | 'f' | 'g' | 'a' => body.starts_with(|c: char| c.is_ascii_digit()),
            'c' | 's' => false,
            _ => self.precision.is_none(),
        };
        if self.flags.contains('-') {
            [prefix, body, &" ".repeat(padding)].concat()
        } else if self.flags.contains('0') && takes_zeros {
            [prefix, &"0".repeat(padding), body].concat()
        } else {
            [&" ".repeat(padding), prefix, body].concat()
        }
    }
}

/// Formats `value` for `%a`, without the `0x` prefix.
fn hexadecimal(value: f64, precision: Option<usize>) -> String {
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i32 - 1023 };
    let digits = precision.unwrap_or(13 - fraction.trailing_zeros().min(52) as usize / 4);
    let significand = (u64::from(biased > 0) << 52 | fraction) as f64;
    let kept = digits.min(13);
    let rounded = (significand / (1u64 << (4 * (13 - kept))) as f64).round_ties_even() as u64;
    let text = format!("{rounded:00$x}", kept + 1);
    let point = if digits > 0 { "." } else { "" };
    format!("{}{point}{:0<digits$}p{exponent:+}", &text[..1], &text[1..])
}
