//! Turns the computed jumps of a labeled `switch` into a plain `switch`, since PTX cannot take the
//! address of a label. The jump table then holds numbers.

use crate::ir::{Instruction, Module, split_list};

pub(super) fn run(module: &mut Module) {
    for function in &mut module.functions {
        let (symbol, mut labels, mut jumps) = (function.symbol.clone(), Vec::new(), 0);
        function.expand("indirectbr", |jump| {
            let [_, address, targets] = &jump.words[..] else { return vec![jump] };
            let mut targets: Vec<_> =
                split_list(&targets[1..targets.len() - 1]).map(String::from).collect();
            targets.sort();
            targets.dedup();
            let case = |target: &String| {
                let number = labels.iter().position(|label| label == target).unwrap_or_else(|| {
                    labels.push(target.clone());
                    labels.len() - 1
                });
                format!("i64 {}, {target} ", number + 1)
            };
            let cases: String = targets.iter().map(case).collect();
            jumps += 1;
            let lines = [
                format!("%jump.{jumps} = ptrtoint ptr {} to i64", address.trim_end_matches(',')),
                format!("switch i64 %jump.{jumps}, {} [ {cases}]", targets[0]),
            ];
            lines.map(|line| Instruction { debug: jump.debug, ..Instruction::new(&line) }).into()
        });
        for (label, number) in labels.iter().zip(1..) {
            let address =
                format!("blockaddress(@{symbol}, {})", label.trim_start_matches("label "));
            for global in
                module.globals.iter_mut().filter(|global| global.definition.contains(&address))
            {
                global.definition =
                    global.definition.replace(&address, &format!("inttoptr (i64 {number} to ptr)"));
            }
        }
    }
}
