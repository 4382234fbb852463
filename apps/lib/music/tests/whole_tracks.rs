mod support;

#[test]
fn every_sample_of_every_track_equals_the_reference() {
    support::compare_with_reference(usize::MAX);
}
