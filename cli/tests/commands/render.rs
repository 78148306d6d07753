use roomtone::kernels::testkit::measure::{energy, error_db};
use roomtone::kernels::testkit::signals::noise;

use crate::support::Folder;

#[test]
fn the_file_is_exactly_as_long_as_the_timeline_and_sounds_start_on_their_frames() {
    let folder = Folder::new();
    folder.scene("", "duration='0.50001'><Play time='0.01001' sound='Dry'/>");
    let sound = noise(1, 20_000).into_iter().map(|sample| f64::from(sample) / 2.0);
    let expected: Vec<_> = [vec![0.0; 480], sound.collect(), vec![0.0; 3_520]].concat();
    for options in ["", "--block 16", "--block 1000", "--no-limiter"] {
        let audio = folder.audio(&format!("render scene.xml --speakers mono {options}"));
        assert!(audio[0].len() == 24_000 && error_db(&audio[0], &expected) < -120.0, "{options}");
    }
    assert_eq!(folder.audio("render scene.xml --rate 44100")[1].len(), 22_050);
    folder.scene("", "duration='0'>");
    assert_eq!(folder.audio("render scene.xml")[0].len(), 0);
}

#[test]
fn threads_change_nothing_and_the_stats_say_what_ran() {
    let folder = Folder::new();
    let room = |n: i32| {
        let (left, right) = (10 * n - 5, 10 * n + 5);
        format!(
            "<Room name='{n}' reverb='Hall'><Box min='{left} -5 -5' max='{right} 5 5'/></Room>
             <Portal from='{n}' to='{}' center='{right} 0 0' size='2 2' normal='1 0 0'/>",
            (n + 1) % 4
        )
    };
    let play =
        |n| format!("<Play time='{n}e-3' sound='Dry' position='{} 1 1' pitch='1.{n}'/>", n % 35);
    folder.scene(
        &(0..4)
            .map(room)
            .fold("<Reverb name='Hall' filename='room.wav'/>".into(), |all: String, it| all + &it),
        &format!("duration='0.5'>{}", (0..100).map(play).collect::<String>()),
    );
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let audio =
            folder.audio(&format!("render scene.xml --threads {threads} --stats stats.json"));
        assert!(energy(&audio[0]) > 1.0);
        std::fs::read(folder.path("out.wav")).unwrap()
    });
    assert!(one == two && one == five);

    let stats: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path("stats.json")).unwrap()).unwrap();
    assert!(
        stats["tier"] == "best" && stats["simd"].is_string() && stats["threads"] == 5,
        "{stats}"
    );
    assert!(
        stats["blocks"] == 48 && stats["peak_voices"] == 100 && stats["peak_reverbs"] == 4,
        "{stats}"
    );
    let numbers =
        "mean_us p99_us max_us update_mean_us peak_virtual_voices final_reverbs peak_shake";
    numbers.split(' ').for_each(|key| assert!(stats[key].is_number(), "{key}"));
}

#[test]
fn each_layout_has_its_mask_and_its_channels_in_wav_order() {
    let folder = Folder::new();
    // A layout, its mask, and the loudest channel for each of the directions.
    let directions = ["0.6 0 -1", "-1 0 -1.2", "0.5 0 1", "0.7 1 0.7"];
    let layouts: [(_, u32, &[usize]); 6] = [
        ("mono", 0x4, &[0]),
        ("stereo", 0x3, &[1, 0]),
        ("quad", 0x33, &[1, 0, 3]),
        ("5.1", 0x3f, &[1, 0, 5]),
        ("7.1", 0x63f, &[1, 0, 5]),
        ("7.1.4", 0x2d63f, &[1, 0, 5, 11]),
    ];
    for (layout, mask, loudest) in layouts {
        for (direction, &expected) in directions.iter().zip(loudest) {
            folder
                .scene("", &format!("duration='0.05'><Play sound='Dry' position='{direction}'/>"));
            let audio = folder.audio(&format!("render scene.xml --speakers {layout}"));
            let energies: Vec<_> = audio.iter().map(|channel| energy(channel)).collect();
            assert_eq!(energies.len(), mask.count_ones() as usize);
            assert!(
                energies.iter().all(|&it| it <= energies[expected]),
                "{layout} {direction}: {energies:?}"
            );
            assert!(energies[expected] > 0.0 && (energies.len() < 6 || energies[3] == 0.0));
        }
        assert_eq!(
            std::fs::read(folder.path("out.wav")).unwrap()[40..44],
            mask.to_le_bytes(),
            "{layout}"
        );
    }
}

#[test]
fn bad_usage_exits_2_and_bad_input_exits_1() {
    let folder = Folder::new();
    for option in
        ["--block 0", "--rate 1", "--speakers 9", "--tier top", "--simd mmx", "--threads 0"]
    {
        let name = option.split(' ').next().unwrap();
        folder.assert_fails(
            || folder.run(&format!("render scene.xml -o out.wav {option}")),
            2,
            name,
        );
    }
    folder.assert_fails(|| folder.run("convolve dry.wav room.wav"), 2, "--output");
    folder.assert_fails(|| folder.run("render gone.xml -o out.wav"), 1, "gone.xml");
    folder.assert_fails(|| folder.run("render scene.xml -o out.wav --hrtf dry.wav"), 1, "dry.wav");
    folder.scene("", "duration='12000'>");
    folder.assert_fails(|| folder.run("render scene.xml -o out.wav"), 1, "4 GB");
    folder.write("scene.xml", "<Scene/>");
    folder.assert_fails(|| folder.run("render scene.xml -o out.wav"), 1, "<Timeline>");
}

#[test]
fn check_passes_a_good_scene_and_places_every_problem_in_a_bad_one() {
    let folder = Folder::new();
    assert!(folder.run("check scene.xml").status.success());
    folder.scene("\n<Bus name='a' volum='1'/>", "duration='1'>\n <Play sound='Dri'/>");
    for place in ["scene.xml:2:15: <Bus> has no attribute", "scene.xml:3:8: there is no Sound"] {
        folder.assert_fails(|| folder.run("check scene.xml"), 1, place);
    }
}
