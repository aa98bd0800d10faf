//! The comments by which a build tells the runtime what each kernel does with its module's variables.

const PREFIX: &str = "// zigkernel: ";

/// The most that a kernel may do with the variables that outlast a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VariableUse {
    /// The kernel accesses no variable.
    Nothing,
    /// The kernel may read variables, but changes none.
    Reads,
    /// The kernel may change a variable.
    Writes,
}

impl VariableUse {
    fn words(self) -> &'static str {
        match self {
            Self::Nothing => "uses no variables",
            Self::Reads => "reads variables",
            Self::Writes => "writes variables",
        }
    }

    /// The comment line that records this use for `kernel`. It belongs before the first kernel.
    pub fn comment(self, kernel: &str) -> String {
        format!("{PREFIX}{kernel} {}", self.words())
    }

    /// Returns each kernel that has such a comment in `ptx`, with its use.
    pub fn in_comments(ptx: &str) -> impl Iterator<Item = (&str, Self)> {
        let head = ptx.lines().take_while(|line| !line.starts_with(".visible .entry"));
        head.filter_map(|line| {
            let (kernel, words) = line.trim().strip_prefix(PREFIX)?.split_once(' ')?;
            let all = [Self::Nothing, Self::Reads, Self::Writes];
            Some((kernel, all.into_iter().find(|each| each.words() == words)?))
        })
    }
}
