mod support;

#[test]
fn every_second_of_every_track_has_the_reference_spectrum() {
    support::compare_with_reference(usize::MAX);
}
