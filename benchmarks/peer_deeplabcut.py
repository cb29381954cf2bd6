"""Train and test DeepLabCut 3 on one core. `benchmarks.mice` runs this in DeepLabCut's environment.

Arguments: a copy of the open-field project, a JSON file of rows and epochs, and a file to write.
"""

import json
import sys
import time
from pathlib import Path

import deeplabcut
import deeplabcut.pose_estimation_pytorch as engine
import pandas as pd
import torch
from deeplabcut.pose_estimation_pytorch.runners.snapshots import TorchSnapshotManager

project, job, answer = map(Path, sys.argv[1:])
train, test, epochs = json.loads(job.read_text())
torch.set_num_threads(1)
config = str(project / "config.yaml")
videos = {str(project / "videos/m4s1.mp4"): {"crop": "0, 640, 0, 480"}}
share = round(len(train) / (len(train) + len(test)), 2)
edits = {"project_path": str(project), "video_sets": videos, "TrainingFraction": [share]}
deeplabcut.auxiliaryfunctions.edit_config(config, edits)
deeplabcut.create_training_dataset(
    config, Shuffles=[1], trainIndices=[train], testIndices=[test], userfeedback=False
)

spent, save = {}, TorchSnapshotManager.update


def noting_the_time(self, epoch, *rest, **named):
    spent[epoch] = time.process_time() - start
    return save(self, epoch, *rest, **named)


TorchSnapshotManager.update = noting_the_time
settings = {
    "model.backbone.model_name": "resnet50.a1_in1k",
    "runner.eval_interval": epochs + 1,  # its tests would count as training time
    # Its schedule lowers the learning rate twice. Squeeze that into this short run.
    "runner.scheduler.params.milestones": [epochs - 2, epochs],
}
start = time.process_time()
deeplabcut.train_network(
    config,
    epochs=epochs,
    save_epochs=2,
    batch_size=4,
    max_snapshots_to_keep=epochs,
    device="cpu",
    pytorch_cfg_updates=settings,
)

labels = pd.read_csv(next(project.rglob("m4s1/*.csv")), header=[0, 1, 2], index_col=0)
images, rows = [str(project / name) for name in labels.index[test]], []
for snapshot in sorted(project.rglob("snapshot-[0-9]*.pt")):
    runner = engine.get_pose_inference_runner(
        snapshot.with_name("pytorch_config.yaml"), snapshot, device="cpu"
    )
    start = time.process_time()
    joints = [found["bodyparts"][0, :, :2].tolist() for found in runner.inference(images)]
    each = (time.process_time() - start) / len(images)
    rows.append([spent[int(snapshot.stem.split("-")[1])], each, joints])
answer.write_text(json.dumps(rows))
