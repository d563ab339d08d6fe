(* The PLC's half of the Labelgate handshake, in IEC 61131-3 Structured Text.

   AN EXAMPLE: IT HAS RUN IN THE TESTS' INTERPRETER, NOT IN A MAKER'S COMPILER OR ON A REAL PLC.
   Adapt it and prove it on your line. It is a quality interlock, not a safety function.

   Call it every scan. Map ToStation and FromStation to the two blocks of docs/registers.md, and
   copy each block whole, once a scan. Words 10 to 12 of ToStation are for plc.weights. It is for a
   line on which the PLC numbers the cartons (camera.trigger: plc or hardware), and tracks up to 32
   of them by encoder:

       photo-eye and camera -------- rejector eye and rejector -------- exit eye
                0                        RejectorMm  |                   ExitMm
                                                  bin eye

   Whatever reaches the rejector eye is rejected, unless it is a tracked carton with a pass. That
   covers a restart, a purge, a carton that has slipped and one that was put on by hand.
*)

TYPE LabelgateCarton :
    STRUCT
        Id         : INT;
        Stage      : INT;   (* 0 the slot is free, 1 before the rejector, 2 past it, 3 struck *)
        SeenAtMm   : DINT;
        Answerable : BOOL;
        Verdict    : INT;
    END_STRUCT;
END_TYPE

FUNCTION_BLOCK Labelgate
VAR_INPUT
    FirstScan   : BOOL;             (* on a PLC that keeps its tags through a restart: S:FS *)
    FromStation : ARRAY[0..16] OF INT;
    BeltMm      : DINT;             (* encoder position, counting up *)
    PhotoEye    : BOOL;             (* all four debounced *)
    RejectorEye : BOOL;
    BinEye      : BOOL;
    ExitEye     : BOOL;
    Grams       : DINT := -1;       (* of the carton at the photo-eye; -1 if it was not weighed *)
    Enable      : BOOL;
    LineRunning : BOOL;
    BinFull     : BOOL;             (* or open *)
    AirLow      : BOOL;
    BypassKey   : BOOL;
    Execute     : BOOL;             (* a rising edge sends Command *)
    Command     : INT;              (* 1 load job, 2 end job, 3 reset stop, 4 purge after a jam *)
    Argument    : INT;              (* the job's number *)
    RejectorMm  : DINT := 600;      (* both from the photo-eye *)
    ExitMm      : DINT := 1200;
    WindowMm    : DINT := 60;       (* the slip allowed: under half the least pitch of cartons *)
    BinWithin   : TIME := T#500ms;  (* from the stroke; the next stroke also ends the wait *)
END_VAR
VAR_OUTPUT
    ToStation     : ARRAY[0..12] OF INT;
    Reject        : BOOL;           (* to the rejector's valve *)
    MayFeed       : BOOL;           (* release cartons to the camera only while this is on *)
    StopLine      : BOOL;
    CommandBusy   : BOOL;
    CommandFailed : BOOL;
    ActiveJob     : INT;
END_VAR
VAR RETAIN
    BootId    : INT;
    WantedJob : INT;                (* 0: jobs are started at the station *)
END_VAR
VAR
    Cartons : ARRAY[0..32] OF LabelgateCarton;  (* the last is the one on its way to the bin *)
    LeftId  : ARRAY[0..63] OF INT;              (* dispositions that the station has yet to take *)
    LeftHow : ARRAY[0..63] OF INT;
    LeftFirst, LeftCount : INT;
    Heartbeat, TriggerId, AcknowledgedId, Sequence, SentCommand : INT;
    LastSession, LastHeartbeat : INT;
    Started, Echoed, Alive, Beat, Purge, Fire, Tripped, Stranger : BOOL;
    Status    : WORD;
    Travelled : DINT;
    I, Slot, How, Found, Matches : INT;
    Arrival    : R_TRIG;
    AtRejector : R_TRIG;
    InBin      : R_TRIG;
    AtExit     : R_TRIG;
    Asked      : R_TRIG;
    Watchdog : TOF;
    Falling  : TON;
    Stroke   : TP;
END_VAR

(* Counters run from 1 to 32767. A new boot ID tells the station that tracking starts afresh. *)
IF FirstScan OR NOT Started THEN
    Started := TRUE;
    BootId := BootId MOD 32767 + 1;
    FOR I := 0 TO 32 DO
        Cartons[I].Stage := 0;
        Cartons[I].Answerable := FALSE;
    END_FOR;
    LeftCount := 0;
    TriggerId := 0;
    AcknowledgedId := 0;
    Sequence := 0;
    SentCommand := 0;
    CommandBusy := FALSE;
    CommandFailed := FALSE;
    ToStation[10] := 0;
END_IF;
Heartbeat := Heartbeat MOD 32767 + 1;
Status := INT_TO_WORD(FromStation[3]);
Arrival(CLK := PhotoEye);
AtRejector(CLK := RejectorEye);
InBin(CLK := BinEye);
AtExit(CLK := ExitEye);
Asked(CLK := Execute);

(* The station restarted: no carton before the rejector keeps or gets a pass. *)
IF FromStation[1] <> LastSession THEN
    LastSession := FromStation[1];
    LastHeartbeat := FromStation[2];
    AcknowledgedId := 0;
    FOR I := 0 TO 31 DO
        Cartons[I].Answerable := FALSE;
        Cartons[I].Verdict := 0;
    END_FOR;
END_IF;

(* Registers keep their last value when a cable breaks, so only a changing heartbeat counts.
   Bit 10 means that the station is replaying pictures under IDs of its own. *)
Beat := FromStation[2] <> LastHeartbeat;
LastHeartbeat := FromStation[2];
Watchdog(IN := Beat, PT := T#2s);
Echoed := FromStation[0] = 1 AND FromStation[16] = BootId;
Alive := Watchdog.Q AND Echoed AND (Status AND 16#0400) = 16#0000;

(* A carton enters tracking as a reject. Its weight goes with its ID. *)
IF Arrival.Q THEN
    TriggerId := TriggerId MOD 32767 + 1;
    Tripped := Tripped OR Cartons[Slot].Stage <> 0;     (* more cartons than slots *)
    Cartons[Slot].Id := TriggerId;
    Cartons[Slot].Stage := 1;
    Cartons[Slot].SeenAtMm := BeltMm;
    Cartons[Slot].Answerable := TRUE;
    Cartons[Slot].Verdict := 0;
    Slot := (Slot + 1) MOD 32;
    ToStation[10] := 0;
    IF Grams >= 0 THEN
        ToStation[10] := TriggerId;
        ToStation[11] := DINT_TO_INT(Grams / 1000);
        ToStation[12] := DINT_TO_INT(Grams MOD 1000);
    END_IF;
END_IF;

(* Only a result that bears its ID, from a live station, changes that. A result is acknowledged
   even if its carton has gone, or the next would wait behind it. *)
IF (Status AND 16#0008) <> 16#0000 AND Alive AND FromStation[7] <> AcknowledgedId THEN
    AcknowledgedId := FromStation[7];
    FOR I := 0 TO 31 DO
        IF Cartons[I].Id = AcknowledgedId AND Cartons[I].Answerable THEN
            Cartons[I].Answerable := FALSE;
            Cartons[I].Verdict := FromStation[5];
        END_IF;
    END_FOR;
END_IF;

(* Commands: the parameters and the sequence number change in the same scan. A failed one holds
   the feed until the next. A reset clears it even if the station had no stop to reset. *)
Purge := FALSE;
IF Asked.Q AND NOT CommandBusy THEN
    Sequence := Sequence MOD 32767 + 1;
    SentCommand := Command;
    ToStation[6] := Argument;
    CommandBusy := TRUE;
    CommandFailed := FALSE;
    IF Command = 1 THEN
        WantedJob := Argument;
    ELSIF Command = 2 THEN
        WantedJob := 0;
    ELSIF Command = 3 THEN
        Tripped := FALSE;
    END_IF;
    Purge := Command = 4;
ELSIF CommandBusy AND Echoed AND FromStation[9] = Sequence AND FromStation[10] >= 2 THEN
    CommandBusy := FALSE;
    CommandFailed := FromStation[10] = 3 AND SentCommand <> 3;
END_IF;

(* Which carton is at the rejector, if any one is due there? *)
Fire := AtRejector.Q;
Matches := 0;
IF AtRejector.Q AND NOT Purge THEN
    FOR I := 0 TO 31 DO
        IF Cartons[I].Stage = 1 AND ABS(BeltMm - Cartons[I].SeenAtMm - RejectorMm) <= WindowMm THEN
            Matches := Matches + 1;
            Found := I;
        END_IF;
    END_FOR;
END_IF;
IF Matches = 1 THEN
    Cartons[Found].Stage := 2;
    Fire := NOT (Cartons[Found].Verdict = 1 OR (Cartons[Found].Verdict = 5 AND BypassKey));
END_IF;
Stroke(IN := Fire, PT := T#150ms);
Reject := Stroke.Q;
Falling(IN := Cartons[32].Stage = 3 AND NOT Fire, PT := BinWithin);

(* What has become of each: 1 through the exit, 2 in the bin, 3 missed the bin, 4 lost. *)
Stranger := AtExit.Q;
FOR I := 0 TO 32 DO
    Travelled := BeltMm - Cartons[I].SeenAtMm;
    How := 0;
    IF Cartons[I].Stage = 1 THEN
        IF Purge OR Travelled > RejectorMm + WindowMm THEN
            How := 4;
        END_IF;
    ELSIF Cartons[I].Stage = 2 THEN
        IF Stranger AND ABS(Travelled - ExitMm) <= WindowMm THEN
            Stranger := FALSE;
            How := 1;
        ELSIF Travelled > ExitMm + WindowMm THEN
            How := 4;
        END_IF;
    ELSIF Cartons[I].Stage = 3 THEN
        IF InBin.Q THEN
            How := 2;
        ELSIF Falling.Q OR Fire THEN
            How := 3;
            Tripped := TRUE;
        END_IF;
    END_IF;
    IF How <> 0 THEN
        Cartons[I].Stage := 0;
        IF LeftCount = 64 THEN
            Tripped := TRUE;
        ELSIF Cartons[I].Id <> 0 THEN
            LeftId[(LeftFirst + LeftCount) MOD 64] := Cartons[I].Id;
            LeftHow[(LeftFirst + LeftCount) MOD 64] := How;
            LeftCount := LeftCount + 1;
        END_IF;
    END_IF;
END_FOR;
(* A carton at the exit that nobody expected there has not been passed. *)
Tripped := Tripped OR Stranger;
IF Fire THEN
    Cartons[32].Stage := 3;
    Cartons[32].Id := 0;
    IF Matches = 1 THEN
        Cartons[32].Id := Cartons[Found].Id;
        Cartons[Found].Stage := 0;
    END_IF;
END_IF;

(* One disposition stands until the station echoes its ID. *)
IF LeftCount > 0 AND Echoed AND FromStation[15] = LeftId[LeftFirst] THEN
    LeftFirst := (LeftFirst + 1) MOD 64;
    LeftCount := LeftCount - 1;
END_IF;

ActiveJob := FromStation[8];
StopLine := Tripped OR BinFull OR AirLow OR (Status AND 16#0040) <> 16#0000;
MayFeed := Alive AND (Status AND 16#0002) <> 16#0000 AND NOT StopLine
    AND NOT CommandBusy AND NOT CommandFailed AND (WantedJob = 0 OR ActiveJob = WantedJob);

ToStation[0] := Heartbeat;
ToStation[1] := BOOL_TO_INT(Enable) + 2 * BOOL_TO_INT(LineRunning) + 4 * BOOL_TO_INT(BinFull)
    + 8 * BOOL_TO_INT(AirLow) + 16 * BOOL_TO_INT(BypassKey);
ToStation[2] := TriggerId;
ToStation[3] := AcknowledgedId;
ToStation[4] := Sequence;
ToStation[5] := SentCommand;
ToStation[7] := SEL(LeftCount > 0, 0, LeftId[LeftFirst]);
ToStation[8] := SEL(LeftCount > 0, 0, LeftHow[LeftFirst]);
ToStation[9] := BootId;
END_FUNCTION_BLOCK
