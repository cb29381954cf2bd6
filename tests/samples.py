"""A small valid file in each text format, for the tests to read, restyle and damage."""

import json

BVH = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm
  {
    OFFSET 0 10 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 5 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
1 2 3 0 0 0 0 0 0
0 0 0 90 0 0 0 0 90
"""

ASF = """# two bones
:units
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name lower
    direction 0 0 1
    length 3
    axis 0 0 90 XYZ
    dof rx
    limits (-180 180)
  end
  begin
    name upper
    direction 0 1 0
    length 2
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root upper
    upper lower
  end
"""

AMC = """:FULLY-SPECIFIED
:DEGREES
1
root 1 2 3 0 0 0
lower 90
2
root 0 0 0 0 0 90
lower 0
"""

WIDE = """clip,frame,head_x,head_y,r_wrist_x,r_wrist_y
walk,2,10.5,20.25,30,40
walk,10,11.5,21.25,,
walk,11,0,0,32.5,42
"""

DEEPLABCUT = """scorer,me,me,me,me
bodyparts,r_wrist,r_wrist,head,head
coords,x,y,x,y
labeled-data/walk/img002.png,30,40,10.5,20.25
labeled-data\\walk\\img010.png,,,11.5,21.25
labeled-data/walk/img011.png,32.5,42,0,0
labeled-data/walk/img012.png,,,,
"""

COCO = json.dumps(
    {
        "images": [
            {"id": i, "file_name": f"walk/img{n:03}.png", "width": 64, "height": 48}
            for i, n in [(7, 11), (8, 2), (9, 10)]
        ],
        "categories": [{"id": 1, "name": "person", "keypoints": ["head", "r_wrist"]}],
        "annotations": [
            {"image_id": 9, "category_id": 1, "keypoints": [11.5, 21.25, 2, 0, 0, 0]},
            {"image_id": 8, "category_id": 1, "keypoints": [10.5, 20.25, 1, 30, 40, 2]},
            {"image_id": 7, "category_id": 1, "keypoints": [0, 0, 2, 32.5, 42, 2]},
            {"image_id": 7, "category_id": 1, "keypoints": [0, 0, 0, 0, 0, 0]},
        ],
    }
)
