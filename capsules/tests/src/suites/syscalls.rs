use alloc::rc::Rc;
use alloc::vec::Vec;

use kernel::ErrorCode::{BUSY, FAIL, INVAL, NODEVICE, NOMEM, NOSUPPORT};
use kernel::memory::PAGE;
use kernel::process::Ending;
use kernel::puppet::Puppet;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

use crate::bench::{Bench, PUPPET_PAGES, bytes, expect};

tests!(
    subscribe_swaps_and_checks,
    yield_runs_upcalls_in_order,
    a_flood_of_upcalls_costs_no_other,
    allow_takes_only_the_process_s_memory,
    the_break_has_limits,
    a_loan_holds_its_lines,
    a_dead_lender_s_memory_waits_for_the_loan,
    grants_stop_above_the_break,
    a_grant_is_dropped_with_its_process,
    a_result_leaves_other_registers_alone,
    unknown_calls_fail,
);

const PROBE: Driver = Driver { number: 77, upcalls: 2, read_only: 1, read_write: 1 };

const YIELD: usize = 0;
const SUBSCRIBE: usize = 1;
const ALLOW_READ_WRITE: usize = 3;
const ALLOW_READ_ONLY: usize = 4;
const ALLOW_READABLE: usize = 7;

/// Command 1 schedules an upcall.
struct Probe(Grant<Option<Rc<()>>>);

impl SyscallDriver for Probe {
    fn command(&self, _: usize, number: usize, value: usize, process: ProcessId) -> CommandReturn {
        self.0.enter(process, |_, kernel_data| kernel_data.schedule_upcall(number as u8, [value, 0, 0])).into()
    }
}

fn set_up() -> (Bench, &'static Probe, Puppet) {
    let bench = Bench::new();
    (bench, bench.add(PROBE, Probe), bench.process("app"))
}

fn share(app: &Puppet, class: usize, number: usize, offer: [usize; 2]) -> Result<[usize; 2], usize> {
    let result = app.syscall(class, [PROBE.number as usize, number, offer[0], offer[1]]);
    let [first, second, third] = result.values();
    if result.is_success() {
        return Ok([first, second]);
    }
    assert_eq!([second, third], offer, "a refusal gives the offer back");
    Err(first)
}

fn refused(error: ErrorCode) -> Result<[usize; 2], usize> {
    Err(error as usize)
}

fn address(app: &Puppet, operation: usize) -> usize {
    app.memop(operation, 0).values()[0]
}

fn subscribe_swaps_and_checks() {
    let (_, _, app) = set_up();
    let function = address(&app, 4) + 128;
    assert_eq!(share(&app, SUBSCRIBE, 1, [function, 5]), Ok([0, 0]));
    assert_eq!(share(&app, SUBSCRIBE, 1, [app.allocate(64), 6]), refused(INVAL));
    assert_eq!(share(&app, SUBSCRIBE, 2, [function, 6]), refused(NOSUPPORT));
    app.command(PROBE, 1, 1, 10);
    app.command(PROBE, 1, 0, 11);
    assert_eq!(share(&app, SUBSCRIBE, 1, [0, 7]), Ok([function, 5]));
    assert_eq!([0, 1].map(|number| app.upcall(PROBE, number)), [Some([11, 0, 0]), None]);
}

fn yield_runs_upcalls_in_order() {
    let (_, _, app) = set_up();
    let flag = app.allocate(1);
    share(&app, SUBSCRIBE, 1, [address(&app, 4) + 128, 99]).unwrap();
    for (number, value) in [(1, 200), (0, 201), (1, 202), (1, 203)] {
        app.command(PROBE, 1, number, value);
    }
    assert_eq!(app.raw(YIELD, [0, flag, 0, 0]), [200, 0, 0, 99]);
    assert_eq!(bytes(app.memory(flag, 1)), [1]);
    assert_eq!(app.raw(YIELD, [1, 0, 0, 0]), [202, 0, 0, 99]);
    assert_eq!(app.upcall(PROBE, 1), Some([203, 0, 0]));
    app.syscall(YIELD, [0, flag, 0, 0]);
    assert_eq!(bytes(app.memory(flag, 1)), [0]);
}

fn a_flood_of_upcalls_costs_no_other() {
    let (_, _, app) = set_up();
    for value in 0..100 {
        app.command(PROBE, 1, usize::from(value == 50), value);
    }
    assert_eq!([1, 0].map(|number| app.upcall(PROBE, number)), [Some([50, 0, 0]), Some([69, 0, 0])]);
}

fn allow_takes_only_the_process_s_memory() {
    let (bench, _, app) = set_up();
    let (own, code, neighbour) = (app.allocate(64), address(&app, 4), bench.process("other").allocate(64));
    for class in [ALLOW_READ_WRITE, ALLOW_READ_ONLY, ALLOW_READABLE] {
        for offer in [[own, 65], [own - 1, 2], [neighbour, 1], [address(&app, 6), 1], [own, usize::MAX], [0, 1]] {
            assert_eq!(share(&app, class, 0, offer), refused(INVAL));
        }
        assert_eq!(share(&app, class, 1, [own, 64]), refused(NOSUPPORT));
        assert!(share(&app, class, 0, [own, 64]).is_ok());
        assert_eq!(share(&app, class, 0, [1, 0]), Ok([own, 64]));
    }
    assert_eq!(share(&app, ALLOW_READ_WRITE, 0, [code, 4]), refused(INVAL));
    assert!(share(&app, ALLOW_READ_ONLY, 0, [code, 4]).is_ok());
}

fn the_break_has_limits() {
    let (_, _, app) = set_up();
    let (start, limit) = (address(&app, 2), address(&app, 6));
    expect(app.memop(0, limit + 1), NOMEM);
    expect(app.memop(0, start - 1), NOMEM);
    expect(app.memop(0, limit), ());
    expect(app.memop(1, 64_usize.wrapping_neg()), limit);
    share(&app, ALLOW_READ_ONLY, 0, [start, 100]).unwrap();
    expect(app.memop(0, start + 99), NOMEM);
    expect(app.memop(0, start + 100), ());
    expect(app.memop(7, 0), 0_u32);
    expect(app.memop(8, 0), FAIL);
    expect(app.memop(10, start + 100), ());
    app.memory(start + 60, 1)[0].set(1);
    assert_eq!(app.id().usage().map(|usage| (usage.stack, usage.stack_peak)), Ok((100, 40)));
}

fn a_loan_holds_its_lines() {
    let (_, _, app) = set_up();
    let (start, id) = (app.allocate(256), app.id());
    for (address, len) in [(start + 4, 64), (start, 60), (start, 0), (start, 320), (address(&app, 4), 64), (start, !63)] {
        assert_eq!(id.lend(address, len).err(), Some(INVAL));
    }
    let mut loan = id.lend(start + 64, 128).unwrap();
    assert!(loan.bytes().is_none());
    assert_eq!(id.lend(start + 128, 128).err(), Some(BUSY));
    expect(app.memop(0, start + 191), NOMEM);
    loan.slice(2..4).unwrap();
    assert_eq!([loan.write(0, &[7, 8]), loan.write(1, &[7, 8])], [Ok(()), Err(ErrorCode::SIZE)]);
    assert_eq!(bytes(app.memory(start + 65, 4)), [0, 7, 8, 0]);
    drop(loan);
    expect(app.memop(0, start), ());
    let start = app.allocate(PAGE);
    let loans: Vec<_> = (0..25).map(|line| id.lend(start + 64 * line, 64)).collect();
    assert_eq!(loans.iter().position(Result::is_err), Some(24));
}

fn a_dead_lender_s_memory_waits_for_the_loan() {
    let (bench, _, app) = set_up();
    let loan = app.id().lend(app.allocate(64), 64).unwrap();
    app.syscall(6, [1, 0, 0, 0]);
    assert_eq!((app.id().ending(), bench.front().as_str()), (Some(Ending::Restarting), ""));
    assert_eq!(bench.kernel.free_memory(), 2 * PUPPET_PAGES * PAGE);
    drop(loan);
    assert_eq!(bench.front(), "app");
    assert!(!app.id().is_alive());
}

fn grants_stop_above_the_break() {
    let (bench, _, app) = set_up();
    let large = bench.kernel.create_grant::<[[[u64; 32]; 20]; 1]>(Driver { number: 78, ..PROBE });
    let limit = address(&app, 6);
    expect(app.memop(0, limit - PAGE + 1), ());
    assert_eq!(large.enter(app.id(), |_, _| ()), Err(NOMEM));
    expect(app.command(PROBE, 1, 0, 0), ());
    expect(app.memop(0, limit - PAGE), ());
    assert_eq!(large.enter(app.id(), |words, _| words[0][19][31]), Ok(0));
    expect(app.memop(0, limit - PAGE + 1), NOMEM);
}

fn a_grant_is_dropped_with_its_process() {
    let (_, probe, app) = set_up();
    let token = Rc::new(());
    let entered = probe.0.enter(app.id(), |kept, _| {
        *kept = Some(token.clone());
        probe.0.enter(app.id(), |_, _| ())
    });
    assert_eq!(entered, Ok(Err(ErrorCode::ALREADY)));
    app.exit(3);
    assert_eq!((Rc::strong_count(&token), app.id().ending()), (1, Some(Ending::Exited(3))));
    assert_eq!(probe.0.enter(app.id(), |_, _| ()), Err(FAIL));
}

fn a_result_leaves_other_registers_alone() {
    let (_, _, app) = set_up();
    assert_eq!(app.raw(5, [11, 1, 2, 3]), [128, 1, 2, 3]);
    assert_eq!(app.raw(5, [7, 1, 2, 3]), [129, 0, 2, 3]);
    assert_eq!(app.raw(5, [12, 1, 2, 3]), [0, NOSUPPORT as usize, 2, 3]);
    assert_eq!(app.raw(SUBSCRIBE, [77, 1, 0, 3]), [130, 0, 0, 3]);
}

fn unknown_calls_fail() {
    let (_, _, app) = set_up();
    expect(app.command(Driver { number: 78, ..PROBE }, 0, 0, 0), NODEVICE);
    assert_eq!(app.syscall(SUBSCRIBE, [78, 0, 1, 2]).values(), [NODEVICE as usize, 1, 2]);
    expect(app.syscall(8, [0; 4]), NOSUPPORT);
    expect(app.syscall(6, [2, 0, 0, 0]), NOSUPPORT);
    expect(app.memop(12, 0), NOSUPPORT);
}
