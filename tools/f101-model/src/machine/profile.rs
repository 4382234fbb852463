//! Counting, exactly, what each instruction costs under each chain of callers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::cpu::{Code, Core, Link, Op};
use crate::memory::LINE;
use crate::time::{Counters, cost};

/// Calls deeper than this are counted with their caller.
const DEEPEST: usize = 64;

/// A chain of calls, as its last call and the chain before it. Chain 0 is the empty one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub chain: usize,
    pub pc: u32,
}

#[derive(Default)]
pub struct Profile {
    /// Chain `n` ends with `calls[n - 1]`.
    pub calls: Vec<Caller>,
    /// The cost of the instruction at `pc` when it was reached through `chain`.
    pub code: FxHashMap<Caller, Counters>,
    /// The cost of the fills of some data.
    pub data: FxHashMap<Data, Counters>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Data {
    /// All that was allocated by this instruction.
    Heap(Caller),
    /// Any other line, by the address of its middle, and the instruction that filled it.
    Line { middle: u32, pc: u32 },
}

/// A block as far as it ran.
struct Run {
    times: u64,
    /// Each instruction's address and cycles.
    instructions: Vec<(u32, u64)>,
}

#[derive(Default)]
pub struct Profiler {
    profile: Profile,
    chains: FxHashMap<Caller, usize>,
    runs: FxHashMap<(Caller, usize), Run>,
    /// For the kernel and each process, the calls that have not returned: each one's chain and return address.
    stacks: FxHashMap<u32, Vec<(usize, u32)>>,
    /// By its start, where each allocation ends and who made it. One is forgotten when another takes its place.
    allocations: BTreeMap<u32, (u32, Caller)>,
}

impl Profiler {
    /// Runs blocks until the deadline. A change of mode brings that forward, so they share a stack.
    pub fn run(&mut self, core: &mut Core, code: &mut Code) {
        let context = core.context();
        let mut stack = self.stacks.remove(&context).unwrap_or_default();
        while core.now < core.deadline {
            let entry = Caller { chain: stack.last().map_or(0, |&(chain, _)| chain), pc: core.pc };
            let before = core.counters();
            let block = core.run_block(code, usize::MAX);
            let spent = core.counters() - before;
            let retired = &block[..spent.instructions as usize];
            self.count(entry, retired, spent.code_fills, core);
            if let Some(last) = retired.last() {
                self.follow(&mut stack, last, entry.chain, core);
            }
        }
        self.stacks.insert(context, stack);
    }

    fn count(&mut self, entry: Caller, retired: &[Op], code_fills: u64, core: &mut Core) {
        let describe = |op: &Op| (op.pc(), if op.divides { cost::DIVIDE } else { 1 });
        let new_run = || Run { times: 0, instructions: retired.iter().map(describe).collect() };
        self.runs.entry((entry, retired.len())).or_insert_with(new_run).times += 1;
        if code_fills > 0 {
            *self.profile.code.entry(entry).or_default() +=
                Counters { cycles: code_fills * cost::FILL, code_fills, ..Counters::default() };
        }
        for stall in core.stalls.iter_mut().flat_map(|stalls| stalls.drain(..)) {
            *self.profile.code.entry(Caller { pc: stall.pc, ..entry }).or_default() += stall.cost;
            if stall.cost.data_fills > 0 {
                let data = match self.allocations.range(..stall.line + LINE as u32).next_back() {
                    Some((_, &(end, owner))) if end > stall.line => Data::Heap(owner),
                    _ => Data::Line { middle: stall.line + LINE as u32 / 2, pc: stall.pc },
                };
                *self.profile.data.entry(data).or_default() += stall.cost;
            }
        }
    }

    fn follow(&mut self, stack: &mut Vec<(usize, u32)>, last: &Op, chain: usize, core: &Core) {
        match last.link {
            Link::Call => {
                let call = Caller { chain, pc: last.pc() };
                // Recursion folds into one level, or the chains of a tree walk would have no end.
                let repeated = stack.iter().find(|&&(_, return_to)| return_to == last.next_pc);
                let chain = match repeated {
                    Some(&(earlier, _)) => earlier,
                    None if stack.len() >= DEEPEST => chain,
                    None => *self.chains.entry(call).or_insert_with(|| {
                        self.profile.calls.push(call);
                        self.profile.calls.len()
                    }),
                };
                stack.push((chain, last.next_pc));
            }
            Link::Return => {
                stack.truncate(stack.iter().rposition(|&(_, to)| to == core.pc).unwrap_or(stack.len()))
            }
            Link::Allocation => {
                let (start, end) = (core.x[10], core.x[10].saturating_add(core.x[11]));
                self.allocations.extract_if(start..end, |_, _| true).for_each(drop);
                self.allocations.insert(start, (end, Caller { chain, pc: last.pc() }));
            }
            Link::Next | Link::Jump => {}
        }
    }
}

impl Machine {
    /// If the profiler runs already, it forgets the costs so far, but not the calls and allocations that it has seen.
    pub fn start_profile(&mut self) {
        let Profiler { profile, runs, .. } = self.profiler.get_or_insert_default();
        (profile.code, profile.data, *runs) = Default::default();
        self.core.stalls = Some(Vec::new());
    }

    /// Stops profiling. The costs in `code` add up to what the counters have gained since the start.
    pub fn take_profile(&mut self) -> Profile {
        self.core.stalls = None;
        let Profiler { mut profile, runs, .. } = self.profiler.take().unwrap_or_default();
        for ((entry, _), run) in runs {
            for (pc, cycles) in run.instructions {
                *profile.code.entry(Caller { pc, ..entry }).or_default() +=
                    Counters { cycles: cycles * run.times, instructions: run.times, ..Counters::default() };
            }
        }
        profile
    }
}
